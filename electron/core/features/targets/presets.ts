import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Preset } from '#shared/model/targets.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { flag, parseList } from '#core/foundation/db/rows.ts'
import { newUid } from '#core/foundation/db/uid.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { allSkills, assertManaged, requireSkills } from '#core/kernel/skills/skills.ts'
import { Layout } from './layout.ts'
import { reconcile } from './reconcile.ts'
import { findPreset, requirePreset, Resolver } from './resolve-presets.ts'
import { reportEffects } from './visibility.ts'
import { savePreset } from './preset-rows.ts'

export function listPresets(ctx: Context): Preset[] {
  const layout = new Layout(ctx)
  const resolver = new Resolver(layout)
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

function assertNameFree(draft: Draft, name: string, uid: string): void {
  const holder = findPreset(draft.ctx, name)
  if (holder && holder.uid !== uid) throw new Refusal('error.presetExists', { preset: holder.name })
}

function uidsToAdd(draft: Draft, ids: string[] = []): string[] {
  const skills = requireSkills(draft.ctx, ids).map(assertManaged)
  for (const skill of skills) draft.about(skill)
  return skills.map(({ uid }) => uid)
}

export function planCreatePreset(draft: Draft, input: ParsedInput<'presets.create'>): void {
  if (input.all && input.top) throw new Refusal('error.allOrTop')
  if (input.follow && !input.top) throw new Refusal('error.followNeedsTop')
  const uid = newUid()
  assertNameFree(draft, input.name, uid)
  const skills = input.all || input.top ? allSkills(draft.ctx) : []
  const everything = skills.filter(
    (skill) => input.all && isManaged(skill.kind) && !skill.missing && !skill.project,
  )
  const members = [...new Set([...uidsToAdd(draft, input.ids), ...everything.map((skill) => skill.uid)])]
  const unadopted = skills.filter(({ kind, missing }) => kind === 'found' && !missing).length
  if (unadopted > 0) draft.notice('notice.foundLeftOut', { count: unadopted })

  draft.summary = message('op.createPreset', { preset: input.name })
  const { name, top = null, follow = false } = input
  savePreset(draft, { uid, name, top, follow: flag(follow), members: JSON.stringify(members) })
}

/** Says what changed, so that a person can tell one edit from another in the log. */
function editSummary(preset: string, input: ParsedInput<'presets.edit'>): Message {
  const { add = [], remove = [], rename, top, follow } = input
  const about = (ids: string[]) => ({ preset, count: ids.length, skill: ids[0] ?? '' })
  const general = message('op.editPreset', { preset })
  const [only, another] = [
    add.length > 0 && message('op.addToPreset', about(add)),
    remove.length > 0 && message('op.removeFromPreset', about(remove)),
    rename !== undefined && message('op.renamePreset', { preset, name: rename }),
    (top !== undefined || follow !== undefined) && general,
  ].filter((each) => each !== false)
  return only && !another ? only : general
}

export function planEditPreset(draft: Draft, input: ParsedInput<'presets.edit'>): void {
  const { ctx } = draft
  const preset = requirePreset(ctx, input.name)
  if (input.follow && !(input.top ?? preset.top)) throw new Refusal('error.followNeedsTop')
  for (const name of [preset.name, input.rename ?? preset.name]) assertNameFree(draft, name, preset.uid)

  const members = new Set([...parseList(preset.members), ...uidsToAdd(draft, input.add)])
  for (const skill of requireSkills(ctx, input.remove ?? [])) {
    if (!members.delete(skill.uid))
      throw new Refusal('error.notInPreset', { skill: skill.id, preset: preset.name })
  }
  draft.summary = editSummary(preset.name, input)
  draft.update('sm_presets', preset, {
    name: input.rename,
    top: input.top,
    follow: input.follow === undefined ? undefined : flag(input.follow),
    members: JSON.stringify([...members]),
  })
  const inUse = ctx.db.get('SELECT 1 FROM sm_targets WHERE instr(presets, ?)', preset.uid)
  if (inUse && (input.add || input.remove || input.top))
    draft.notice('notice.applyAgain', { preset: preset.name })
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
  reportEffects(draft, layout)
  if (draft.steps.length > 0) draft.consent('consent.unlink')
  draft.delete('sm_presets', preset)
}
