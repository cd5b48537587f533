import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { assertManaged, isHeld, requireSkills } from '#core/kernel/skills/skills.ts'
import { fallBackToCopies, namesOf, targetsAt, withCopyFallback } from './apply.ts'
import { Layout } from './layout.ts'
import { reconcile } from './reconcile.ts'
import { Resolver } from './resolve-presets.ts'
import { reportEffects } from './visibility.ts'

/** Changes only these skills. The rest of the target stays as it was applied. */
export function switchSkills(ctx: Context, input: ParsedInput<'targets.switch'>): Promise<ChangeResult> {
  const code = ({ on: 'op.switchOn', off: 'op.switchOff', reset: 'op.switchReset' } as const)[input.to]
  const isOff = input.to === 'off'
  return withCopyFallback(ctx, input, async (draft, linkless) => {
    const skills = requireSkills(ctx, input.ids).map(assertManaged)
    const held = input.to === 'on' && skills.find(isHeld)
    if (held) throw new Refusal('notice.held', { skill: held.id })
    const chosen = new Set(skills.map(({ uid }) => uid))
    const layout = new Layout(ctx)
    const resolver = new Resolver(layout)
    const targets = targetsAt(layout, input)
    const concerned = new Set(resolver.withSiblings([...chosen]))
    for (const skill of skills) draft.about(skill)
    fallBackToCopies(draft, targets, linkless)

    for (const target of targets) {
      const edit = (list: string[], add: boolean): string[] => [
        ...(add ? new Set(list).union(chosen) : new Set(list).difference(chosen)),
      ]
      target.on = edit(target.on, input.to === 'on')
      target.off = edit(target.off, isOff)
      const resolved = new Set(resolver.forTarget(target))
      const others = new Set(target.applied).difference(concerned.difference(resolved))
      target.applied = [...(isOff ? others : others.union(concerned.intersection(resolved)))].sort()
    }
    draft.summary = message(code, {
      count: skills.length,
      skill: skills[0]?.id ?? '',
      tools: namesOf(targets),
    })
    await reconcile(draft, layout, targets, () => (isOff ? [] : [...concerned]), input)
    reportEffects(draft, layout, isOff ? targets.map((target) => ({ ...target, uids: [...chosen] })) : [])
  })
}
