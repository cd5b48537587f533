// Decides which of the folders that a scan has seen are one and the same skill.
import type { Context } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { skillByUid, type SkillPlace } from '#core/kernel/skills/skills.ts'
import { contentIn, isCopyOf } from './content.ts'
import { contentOf, pathOf, type Seen } from './sightings.ts'

/** Places that hold one and the same skill, best first. */
export type Group = [Seen, ...Seen[]]

/** A skill lives in a global folder rather than a project's or a worktree's, and in one named after it. */
export const rankOfPlace = ({ folder, project, linkName, skillName }: Seen): number =>
  2 * (Number(project !== null) + Number(project !== folder.project)) + Number(linkName !== skillName)

/** A vendor's skill has a name and a switch of its own in its tool, so it never joins another. */
const familyOf = ({ folder, linkName, skillName }: Seen): string =>
  folder.kind === 'found' ? skillName : [folder.kind, folder.project, folder.plugin, linkName].join('\0')

function holds(skill: SkillPlace, copy: Seen): boolean {
  try {
    return isCopyOf(contentOf(copy), contentIn(skill.path))
  } catch {
    return false
  }
}

/** The managed skill that these identical copies are copies of. */
function twinAmong(rivals: SkillPlace[], copies: Group): SkillPlace | undefined {
  const [first] = copies
  const { tree } = contentOf(first)
  const exact = rivals.filter(({ tree_hash }) => tree_hash === tree)
  const before = (among: SkillPlace[]) => among.find(({ uid }) => uid === first.previous?.skill_uid)
  if (rivals.length === 0 || exact.length > 0)
    return exact.find(({ project }) => project === first.project) ?? before(exact) ?? exact[0]
  // While neither side has changed, the last verdict stands, and the rivals need not be read.
  first.stamp += `:${hashOf(rivals.map(({ uid, tree_hash }) => uid + tree_hash).join())}`
  return first.stamp === first.previous?.stamp ? before(rivals) : rivals.find((skill) => holds(skill, first))
}

/** What another installer has put in the place of a skill of ours is that skill, and waits to be merged as an update. */
async function withoutReinstalls(
  ctx: Context,
  places: Group[],
  byLinkName: Map<string, SkillPlace[]>,
  owners: Map<Seen, string>,
): Promise<Group[]> {
  const suspects = places.filter(
    ([{ folder, linkName }]) => folder.kind === 'found' && byLinkName.has(linkName),
  )
  if (suspects.length === 0) return places
  const reinstalls = new (await import('./reinstalls.ts')).Reinstalls(ctx)
  for (const group of suspects) {
    const [{ linkName, realPath }] = group
    const at = group.map(({ folder: { dir, project }, name }) => ({ dir, name, project }))
    const owner = byLinkName.get(linkName)?.find(({ uid }) => {
      const skill = skillByUid(ctx, uid)
      return skill && reinstalls.beside(skill, realPath, at)
    })
    if (owner) for (const each of group) owners.set(each, owner.uid)
  }
  return places.filter(([first]) => !owners.has(first))
}

/** Sorts what was seen into sightings of managed skills, and groups of identical copies. */
export async function sortOut(
  ctx: Context,
  seen: Seen[],
  managed: SkillPlace[],
): Promise<{ owners: Map<Seen, string>; groups: Group[] }> {
  const byPath = new Map(managed.map((skill) => [skill.path, skill]))
  const owners = new Map<Seen, string>()
  const places: Group[] = []
  for (const [realPath, sightings] of Map.groupBy(seen, (each) => each.realPath)) {
    const owner = byPath.get(realPath)
    if (owner) for (const each of sightings) owners.set(each, owner.uid)
    else
      places.push(
        sightings.sort((a, b) => Number(pathOf(b) === realPath) - Number(pathOf(a) === realPath)) as Group,
      )
  }

  const present = places.length > 0 ? managed.filter(({ missing }) => !missing) : []
  const byLinkName = Map.groupBy(present, (skill) => skill.link_name)
  const byName = Map.groupBy(present, (skill) => skill.name)
  const rivalsOf = ([{ folder, linkName, skillName }]: Group): SkillPlace[] =>
    folder.kind === 'found' ? [...(byLinkName.get(linkName) ?? []), ...(byName.get(skillName) ?? [])] : []

  const groups: Group[] = []
  const others = await withoutReinstalls(ctx, places, byLinkName, owners)
  for (const namesakes of Map.groupBy(others, ([first]) => familyOf(first)).values()) {
    namesakes.sort(([a], [b]) => rankOfPlace(a) - rankOfPlace(b))
    const rivals = [...new Set(namesakes.flatMap(rivalsOf))]
    const needsComparing = namesakes.length > 1 || rivals.length > 0
    const keyOf = ([first]: Group): string =>
      needsComparing ? contentOf(first).method + contentOf(first).cards : ''
    for (const copies of Map.groupBy(namesakes, keyOf).values()) {
      const group = copies.flat() as Group
      const twin = rivals.length > 0 && twinAmong(rivals, group)
      if (twin) for (const each of group) owners.set(each, twin.uid)
      else groups.push(group)
    }
    await ctx.job.step('skills', groups.length, places.length)
  }
  return { owners, groups }
}
