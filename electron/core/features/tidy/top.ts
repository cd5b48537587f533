// `slim` tidies by the ranking, and leaves a Top N preset applied so that it can be followed.
import { isManaged } from '#shared/model/skill.ts'
import type { PresetRow } from '#core/foundation/db/rows.ts'
import { firstFree } from '#core/foundation/skill-text/names.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import type { Tool } from '#core/kernel/tools/catalogue.ts'
import { rowHasEvidence } from '#core/services/ranking/evidence.ts'
import { rankSkills } from '#core/services/ranking/standings.ts'
import { saveTarget, type Layout } from '#core/features/targets/layout.ts'
import { newPreset, savePreset } from '#core/features/targets/preset-rows.ts'
import { findPreset, type Resolver } from '#core/features/targets/resolve-presets.ts'

/** Applies the preset to the tools. Returns the uids of the Top N, adopted or not, and of those that the preset links. */
export function applyTop(
  draft: Draft,
  layout: Layout,
  resolver: Resolver,
  tools: Tool[],
  top: number,
): { members: Set<string>; linked: string[] } {
  const { ctx } = draft
  const preset: PresetRow = resolver.presets
    .values()
    .find((each) => each.top === top && each.members === '[]') ?? {
    ...newPreset(firstFree(`top-${top}`, (name) => findPreset(ctx, name) !== undefined)),
    top,
  }
  savePreset(draft, preset)
  resolver.presets.set(preset.uid, preset)
  const linked = [...resolver.forPreset(preset, null).keys()]
  for (const target of tools.map((tool) => layout.target(tool, null))) {
    target.presets = [...new Set([...target.presets, preset.uid])]
    target.applied = [
      ...new Set([...target.applied, ...linked.filter((uid) => !target.off.includes(uid))]),
    ].sort()
    saveTarget(draft, target)
  }

  const ranked = rankSkills(ctx, [...layout.skills.values()])
    .map(({ row }) => row)
    .filter((skill) => rowHasEvidence(skill) && !skill.missing && skill.project === null)
  const unadopted = ranked.filter(({ kind, typed }, rank) => !isManaged(kind) && (rank < top || typed))
  return { members: new Set([...linked, ...unadopted.map(({ uid }) => uid)]), linked }
}
