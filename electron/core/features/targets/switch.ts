import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { hiddenIn } from '#core/kernel/records/hidden-rows.ts'
import { assertManaged, isHeld, requireSkills } from '#core/kernel/skills/skills.ts'
import { namesOf, targetsAt } from './apply.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { askIfPartial, switchInTool, type SwitchTo } from './own-switches.ts'
import { ToolLists } from './tool-lists.ts'
import type { ConflictChoices } from './conflicts.ts'
import { hideAgain } from './hide-again.ts'
import { Layout, type Target } from './layout.ts'
import { layoutAfter } from './planned-layout.ts'
import { reconcile } from './reconcile.ts'
import { Resolver } from './resolve-presets.ts'
import { reportEffects } from './visibility.ts'

type Input = ParsedInput<'targets.switch'>

/** Records the choice for the library's skills, and updates what the target's folder should hold. */
function choose(layout: Layout, resolver: Resolver, target: Target, skills: SkillRow[], to: SwitchTo): void {
  const chosen = new Set(skills.map(({ uid }) => uid))
  const concerned = new Set(resolver.withSiblings([...chosen]))
  // What the tool has in its second folder needs no other link.
  const elsewhere = layout
    .secondFoldersOf(target)
    .flatMap(({ tool, applied }) => (tool.former ? [] : applied))
  const toLink = new Set(skills.flatMap(({ uid, kind }) => (isManaged(kind) ? uid : []))).difference(
    new Set(elsewhere),
  )
  target.on = [...(to === 'on' ? new Set(target.on).union(toLink) : new Set(target.on).difference(chosen))]
  target.off = [
    ...(to === 'off' ? new Set(target.off).union(chosen) : new Set(target.off).difference(chosen)),
  ]
  const resolved = new Set(resolver.forTarget(target))
  const others = new Set(target.applied).difference(concerned.difference(resolved))
  target.applied = [...(to === 'off' ? others : others.union(concerned.intersection(resolved)))].sort()
}

/** Tidying may have switched on a hidden skill so that `/name` works. That is no choice to take back. */
function withoutHidden(ctx: Context, { tool, project }: Target, skills: SkillRow[]): SkillRow[] {
  const rows = project === null ? hiddenIn(ctx, tool.id) : []
  const hidden = new Set(rows.flatMap(({ how, skill_uid }) => (how === 'manual' ? skill_uid : [])))
  return skills.filter(({ uid }) => !hidden.has(uid))
}

/** A skill that is not in the library cannot be linked, so a tool that does not have it already cannot get it. */
function outOfReach(ctx: Context, input: Input, skills: SkillRow[]): SkillRow[] {
  const outside = skills.filter(({ kind }) => !isManaged(kind))
  if (input.to !== 'on' || outside.length === 0) return []
  const lists = new ToolLists(new Layout(ctx))
  const present = targetsAt(lists.layout, input).map(
    ({ tool, project }) => new Set(lists.places(tool, project).map(({ uid }) => uid)),
  )
  return outside.filter(({ uid }) => !present.every((uids) => uids.has(uid)))
}

/** Changes only these skills: by links where that is enough, and else by the tool's own switches. */
export async function planSwitch(
  draft: Draft,
  layout: Layout,
  targets: Target[],
  skills: SkillRow[],
  to: SwitchTo,
  choices: ConflictChoices,
): Promise<void> {
  const resolver = new Resolver(layout)
  const lists = new ToolLists(layout)
  const uids = skills.map(({ uid }) => uid)
  for (const skill of skills) draft.about(skill)

  const choosable = skills.filter(({ kind }) => kind !== 'plugin' && kind !== 'builtin')
  for (const target of targets)
    choose(
      layout,
      resolver,
      target,
      to === 'reset' ? withoutHidden(draft.ctx, target, choosable) : choosable,
      to,
    )
  const placeable = to === 'off' ? [] : resolver.withSiblings(uids)
  await reconcile(draft, layout, targets, () => placeable, choices)
  for (const target of targets) switchInTool(draft, lists, target, uids, to)
  if (to === 'reset') hideAgain(draft, layout, targets, { resolver })
  askIfPartial(draft)
}

/** `makeLinkable` brings skills into the library, and returns the uids that they have there. */
export function switchSkills(
  ctx: Context,
  input: Input,
  makeLinkable: (draft: Draft, skills: SkillRow[]) => Promise<string[]>,
): Promise<ChangeResult> {
  const { to } = input
  const code = ({ on: 'op.switchOn', off: 'op.switchOff', reset: 'op.switchReset' } as const)[to]
  return runOperation(ctx, input, async (draft) => {
    const named = requireSkills(ctx, input.ids)
    const held = to === 'on' && named.find(isHeld)
    if (held) throw new Refusal('notice.held', { skill: held.id })
    const outside = new Set(outOfReach(ctx, input, named))
    if (!input.adopt) for (const skill of outside) assertManaged(skill)
    const uids = [
      ...named.flatMap((skill) => (outside.has(skill) ? [] : skill.uid)),
      ...(await makeLinkable(draft, [...outside])),
    ]
    const layout = layoutAfter(draft)
    const skills = layout.skillsOf(uids)
    const targets = targetsAt(layout, input)
    draft.summary = message(code, {
      count: skills.length,
      skill: skills[0]?.id ?? '',
      tools: namesOf(targets),
    })
    await planSwitch(draft, layout, targets, skills, to, input)
    reportEffects(
      draft,
      layout,
      targets.map((target) => ({ ...target, uids: [] })),
    )
  })
}
