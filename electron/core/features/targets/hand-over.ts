import { parseList, type SkillRecord } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { saveTarget, type Layout } from './layout.ts'
import { rowsAfter } from './planned-layout.ts'
import { savePreset } from './preset-rows.ts'
import { allPresets } from './resolve-presets.ts'

/** True if a preset or a tool's switch names the skill. */
export const hasChoices = (layout: Layout, uid: string): boolean =>
  allPresets(layout.ctx).some(({ members }) => parseList(members).includes(uid)) ||
  layout.targets.some(({ on, off }) => on.includes(uid) || off.includes(uid))

/** Puts `heir` in the place of a skill in every preset and switch. Without one, the skill only leaves them. */
export function handOverChoices(
  draft: Draft,
  layout: Layout,
  from: SkillRecord,
  heir: SkillRecord | undefined,
): void {
  const replaced = (uids: string[]): string[] => [
    ...new Set(uids.flatMap((uid) => (uid === from.uid ? (heir?.uid ?? []) : uid))),
  ]
  for (const preset of rowsAfter(draft, 'sm_presets', allPresets(draft.ctx))) {
    const members = parseList(preset.members)
    if (!members.includes(from.uid)) continue
    savePreset(draft, { ...preset, members: JSON.stringify(replaced(members)) })
    if (!heir) draft.notice('compare.leavesPreset', { skill: from.id, preset: preset.name })
  }
  const isConcerned = (uid: string): boolean => uid === from.uid || uid === heir?.uid
  for (const target of layout.targets) {
    if (![target.on, target.off, target.applied].some((uids) => uids.some(isConcerned))) continue
    target.on = replaced(target.on)
    target.applied = replaced(target.applied).sort()
    // A tool that had either skill keeps it, even if the other was switched off there.
    target.off = replaced(target.off).filter((uid) => !isConcerned(uid) || !target.applied.includes(uid))
    saveTarget(draft, target)
  }
}
