import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { assertManaged, isHeld, requireSkills } from '#core/kernel/skills/skills.ts'
import { fallBackToCopies, namesOf, targetsAt, withCopyFallback } from './apply.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { switchInTool, type SwitchTo } from './own-switches.ts'
import { ToolLists } from './tool-lists.ts'
import { Layout, type Target } from './layout.ts'
import { reconcile } from './reconcile.ts'
import { Resolver } from './resolve-presets.ts'
import { reportEffects } from './visibility.ts'

/** Records the choice for the library's skills, and updates what the target's folder should hold. */
function choose(layout: Layout, resolver: Resolver, target: Target, skills: SkillRow[], to: SwitchTo): void {
  const chosen = new Set(skills.map(({ uid }) => uid))
  const concerned = new Set(resolver.withSiblings([...chosen]))
  // What the tool has in its second folder needs no other link.
  const elsewhere = layout.secondFoldersOf(target).flatMap(({ applied }) => applied)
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

/** A skill that is not in the library cannot be linked, so the tool must have it already. */
function assertReachable(lists: ToolLists, { tool, project }: Target, skills: SkillRow[]): void {
  const outside = skills.filter(({ kind }) => !isManaged(kind))
  const present = new Set(outside.length > 0 ? lists.places(tool, project).map(({ uid }) => uid) : [])
  for (const skill of outside) if (!present.has(skill.uid)) assertManaged(skill)
}

/** Changes only these skills: by links where that is enough, and else by the tool's own switches. */
export function switchSkills(ctx: Context, input: ParsedInput<'targets.switch'>): Promise<ChangeResult> {
  const { to } = input
  const code = ({ on: 'op.switchOn', off: 'op.switchOff', reset: 'op.switchReset' } as const)[to]
  return withCopyFallback(ctx, input, async (draft, linkless) => {
    const skills = requireSkills(ctx, input.ids)
    const held = to === 'on' && skills.find(isHeld)
    if (held) throw new Refusal('notice.held', { skill: held.id })
    const uids = skills.map(({ uid }) => uid)
    const layout = new Layout(ctx)
    const resolver = new Resolver(layout)
    const targets = targetsAt(layout, input)
    const lists = new ToolLists(layout)
    for (const skill of skills) draft.about(skill)
    fallBackToCopies(draft, targets, linkless)

    const choosable = skills.filter(({ kind }) => kind !== 'plugin' && kind !== 'builtin')
    for (const target of targets) {
      if (to === 'on') assertReachable(lists, target, skills)
      choose(layout, resolver, target, choosable, to)
    }
    draft.summary = message(code, {
      count: skills.length,
      skill: skills[0]?.id ?? '',
      tools: namesOf(targets),
    })
    const placeable = to === 'off' ? [] : resolver.withSiblings(uids)
    await reconcile(draft, layout, targets, () => placeable, input)
    for (const target of targets) switchInTool(draft, lists, target, uids, to)
    reportEffects(
      draft,
      layout,
      targets.map((target) => ({ ...target, uids: [] })),
    )
  })
}
