import { isManaged } from '#shared/model/skill.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { assertManaged, requireSkills } from '#core/kernel/skills/skills.ts'
import { layoutAfter } from '#core/features/targets/planned-layout.ts'

/** Skills that reach the library by this plan may merge into one that is there, which has the same name. */
function arrivedAs(draft: Draft, skills: SkillRow[]): string[] {
  const managed = layoutAfter(draft)
    .skillsOf(draft.concerned)
    .filter(({ kind }) => isManaged(kind))
  const uids = new Set(managed.map(({ uid }) => uid))
  const byName = new Map(managed.map(({ link_name, uid }) => [link_name, uid]))
  return skills.flatMap(({ uid, link_name }) => (uids.has(uid) ? uid : (byName.get(link_name) ?? [])))
}

/** Returns the uids that they have afterwards. */
async function adoptMembers(draft: Draft, found: SkillRow[]): Promise<string[]> {
  if (found.length === 0) return []
  const { planAdopt } = await import('./adopt.ts')
  await planAdopt(draft, { ids: found.map(({ id }) => id) })
  return arrivedAs(draft, found)
}

/** A preset holds only the library's skills. So the found ones among these are adopted, and a plugin's are copied. */
export async function takeAsMembers(draft: Draft, ids: string[] = []): Promise<string[]> {
  const skills = [...new Map(requireSkills(draft.ctx, ids).map((skill) => [skill.uid, skill])).values()]
  const { found = [] } = Object.groupBy(skills, ({ kind }) => kind)
  const ready = skills.filter(({ kind }) => kind !== 'found').map(assertManaged)
  const uids = [...ready.map(({ uid }) => uid), ...(await adoptMembers(draft, found))]
  for (const skill of ready) draft.about(skill)
  return uids
}
