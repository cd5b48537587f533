import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Preset } from '#shared/model/targets.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { byUid } from '#core/kernel/skills/skills.ts'
import { hideAgain } from './hide-again.ts'
import { Layout } from './layout.ts'
import { reconcile } from './reconcile.ts'
import { findPreset, requirePreset, Resolver } from './resolve-presets.ts'
import { reportEffects } from './visibility.ts'

/** Resolves presets as if every found skill were adopted. It alters the layout, which is then no good for planning. */
export function asIfAdopted(layout: Layout): { resolver: Resolver; found: Map<string, SkillRow> } {
  const found = byUid(
    layout.skillsOf(
      layout.skills
        .select(['kind'])
        .filter(({ kind }) => kind === 'found')
        .map(({ uid }) => uid),
    ),
  )
  for (const skill of found.values()) layout.skills.set(skill.uid, { ...skill, kind: 'library' })
  return { resolver: new Resolver(layout), found }
}

export function listPresets(ctx: Context): Preset[] {
  const layout = new Layout(ctx)
  const { resolver } = asIfAdopted(layout)
  return [...resolver.presets.values()].map((preset) => {
    const members = resolver.forPreset(preset, null)
    const skills = layout.skillsOf(members.keys())
    return {
      name: preset.name,
      top: preset.top,
      follow: preset.follow === 1,
      listed: layout.skillsOf(parseList(preset.members)).map(({ id }) => id),
      members: skills.map(({ id, uid }) => ({ id, why: members.get(uid) ?? 'listed' })),
      listingTokens: skills.reduce((sum, skill) => sum + skill.listing_tokens, 0),
      appliedTo: layout.targets
        .filter(({ presets }) => presets.includes(preset.uid))
        .map(({ tool, project }) => ({ tool: tool.id, project })),
    }
  })
}

export function assertNameFree(draft: Draft, name: string, uid: string): void {
  const holder = findPreset(draft.ctx, name)
  if (holder && holder.uid !== uid) throw new Refusal('error.presetExists', { preset: holder.name })
}

/** Also unlinks the skills that only this preset brought to its targets. */
export async function planDeletePreset(draft: Draft, input: { name: string }): Promise<void> {
  const preset = requirePreset(draft.ctx, input.name)
  assertNameFree(draft, preset.name, preset.uid)
  draft.summary = message('op.deletePreset', { preset: preset.name })

  const layout = new Layout(draft.ctx)
  const resolver = new Resolver(layout)
  const targets = layout.targets.filter(({ presets }) => presets.includes(preset.uid))
  for (const target of targets) {
    target.presets = target.presets.filter((uid) => uid !== preset.uid)
    target.applied = [...new Set(target.applied).intersection(new Set(resolver.forTarget(target)))].sort()
  }
  await reconcile(draft, layout, targets, () => [])
  hideAgain(draft, layout, targets, { resolver })
  reportEffects(draft, layout)
  if (draft.steps.length > 0) draft.consent('consent.unlink')
  draft.delete('sm_presets', preset)
}
