// Only the library's skills can be linked. These bring the others into it, in the plan that links them.
import { isManaged } from '#shared/model/skill.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { assertManaged } from '#core/kernel/skills/skills.ts'
import { Layout, saveTarget, type Target } from '#core/features/targets/layout.ts'
import { layoutAfter } from '#core/features/targets/planned-layout.ts'
import { updateExcludes } from '#core/features/targets/withdraw.ts'

async function adopt(
  draft: Draft,
  found: SkillRow[],
  keepsThem: (target: Target) => boolean,
): Promise<string[]> {
  const { chosenSightings, holdersOf, keepAsPresets, linkBack, takeSightings } = await import('./adopt.ts')
  const layout = new Layout(draft.ctx)
  const sightings = chosenSightings(draft, layout, { ids: found.map(({ id }) => id) }, null)
  const { adoption, taken } = await takeSightings(draft, layout, sightings)
  for (const [row, skill] of taken) linkBack(draft, layout, adoption, row, skill)
  for (const { dir } of sightings) {
    const folder = layout.folderAt(dir)
    for (const tool of folder ? holdersOf(layout, folder) : []) layout.target(tool, folder?.project ?? null)
  }
  // A second preset would keep these skills in the tool after they have left the one that they are joining.
  for (const target of layout.targets.filter(keepsThem)) {
    const here = [...taken].filter(([{ dir, name }]) => dir === target.dir && !name.includes('/'))
    target.applied = [...new Set([...target.applied, ...here.map(([, { uid }]) => uid)])].sort()
    saveTarget(draft, target)
  }
  keepAsPresets(draft, layout, taken)
  updateExcludes(draft, layout, sightings)
  if (taken.size > 0)
    draft.consent('consent.adoptMembers', { count: found.length, skill: found[0]?.id ?? '' })
  const becomes = new Map([...taken].toReversed().map(([row, { uid }]) => [row.skill_uid, uid]))
  return found.map((skill) => becomes.get(skill.uid) ?? assertManaged(skill).uid)
}

async function copyFromPlugins(draft: Draft, skills: SkillRow[]): Promise<string[]> {
  const { copyPluginSkills } = await import('./plugin-copies.ts')
  const layout = layoutAfter(draft)
  const copies = copyPluginSkills(draft, layout, skills)
  for (const { uid, id } of skills)
    if (!layout.skills.has(copies.get(uid)?.uid ?? '')) draft.consent('consent.copyFromPlugin', { skill: id })
  return [...copies.values()].map(({ uid }) => uid)
}

/**
 * Adopts the found skills among these, copies those of plugins, and returns the uids that all then have.
 * `keepsThem` picks the targets whose presets will hold the skills. Any other that had one gets a preset for it.
 */
export async function makeLinkable(
  draft: Draft,
  skills: SkillRow[],
  keepsThem: (target: Target) => boolean = () => false,
): Promise<string[]> {
  const { found = [], plugin = [], builtin = [] } = Object.groupBy(skills, ({ kind }) => kind)
  for (const skill of builtin) assertManaged(skill)
  const ready = skills.filter(({ kind }) => isManaged(kind))
  for (const skill of ready) draft.about(skill)
  return [
    ...ready.map(({ uid }) => uid),
    ...(found.length > 0 ? await adopt(draft, found, keepsThem) : []),
    ...(plugin.length > 0 ? await copyFromPlugins(draft, plugin) : []),
  ]
}
