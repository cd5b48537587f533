// Finds the library's skill that a pin is a version of, so that its uses and cards stay with the one skill.
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isManaged } from '#shared/model/skill.ts'
import { manifestOfCopy } from '#core/foundation/trees/copy.ts'
import { withModesOf, type Tree } from '#core/foundation/trees/tree.ts'
import { listIterations, storeManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { renamesOf } from '#core/kernel/skills/former-names.ts'
import { originOf, repositoryKey } from '#core/kernel/skills/origin.ts'
import { allSkills } from '#core/kernel/skills/skills.ts'
import { seriousKeys } from '#core/services/risks/scan.ts'
import { Namesakes } from '#core/features/library/namesakes.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import { moveSkill, obstacleToRename } from '#core/features/renaming/move.ts'
import { copyOf, type Candidate, type Source } from '#core/features/sources/candidates.ts'
import { mergeUpdate, takeUpdate } from '#core/features/sources/update.ts'
import { installedFiles } from '#core/features/sources/upstream.ts'
import { releasesFolder, skillFolder } from '#core/features/sync/format.ts'
import { readConnection, syncedSkills } from '#core/features/sync/state.ts'
import { guarded } from '#core/features/targets/pin-guard.ts'
import { storedPins } from '#core/features/targets/pins.ts'
import type { Pin } from './format.ts'
import { heldBackIn } from './held-back.ts'

/** A pin, and the skill as its commit has it. */
export interface Fetched {
  pin: Pin
  source: Source
  candidate: Candidate
}

const isSameRepository = (a: string, b: string): boolean => repositoryKey(a) === repositoryKey(b)

export function skillsOfPins(ctx: Context, project: string, fetched: Fetched[]): Map<Fetched, SkillRow> {
  const skills = allSkills(ctx).filter(({ kind, missing }) => isManaged(kind) && !missing)
  const connection = readConnection(ctx)
  const synced = syncedSkills(ctx, connection?.remote ?? '')
  const held = storedPins(ctx).filter((row) => row.project === project)
  const found = new Map<Fetched, SkillRow>()
  for (const [source, group] of Map.groupBy(fetched, (each) => each.source)) {
    const namesakes = new Namesakes(ctx, skills, source)
    for (const each of group) {
      const { pin, candidate } = each
      const isRemote = connection && isSameRepository(connection.url, pin.url)
      const fromThere = skills.filter((skill) => {
        const origin = originOf(skill)
        return origin?.path === candidate.path && isSameRepository(origin.url, source.url)
      })
      const uids = [
        isRemote &&
          synced.find(
            ({ name }) => skillFolder(name) === pin.path || pin.path.startsWith(`${releasesFolder(name)}/`),
          )?.skill_uid,
        namesakes.of(candidate).twin?.row?.uid,
        ...fromThere.map(({ uid }) => uid),
        held.find(({ name }) => name === pin.name)?.skill_uid,
      ]
      const taken = new Set(found.values())
      const [skill] = uids.flatMap((uid) => skills.find((one) => one.uid === uid && !taken.has(one)) ?? [])
      if (skill) found.set(each, skill)
    }
  }
  return found
}

export const committedFiles = ({ snapshots }: Context, { candidate }: Fetched): Tree =>
  withModesOf(candidate.disk, manifestOfCopy(copyOf(candidate), snapshots))

/** The commit's files, and those that the skill has only on this machine, such as its `.env`. */
export function filesToHold(ctx: Context, skill: SkillRow, committed: Tree): Tree {
  const tree = currentTree(ctx, skill)
  const isHeldBack = heldBackIn(ctx, skill, tree, committed)
  const clashes = (path: string): boolean =>
    committed.some((each) => `${path}/`.startsWith(`${each.path}/`) || each.path.startsWith(`${path}/`))
  const own = tree.filter((entry) => !clashes(entry.path) && isHeldBack(entry))
  return guarded(
    ctx.snapshots,
    [...committed, ...own],
    own.map(({ path }) => path),
  )
}

/** A skill that a lock file brought has a commit for its source, so only a newer pin can update it. Returns whether this one does. */
export function followLock(draft: Draft, skill: SkillRow, fetched: Fetched): boolean {
  const { ctx } = draft
  const { pin, source, candidate } = fetched
  const origin = originOf(skill)
  if (
    !origin?.revision ||
    origin.kind !== source.kind ||
    origin.ref !== origin.revision ||
    origin.revision === pin.commit
  )
    return false
  // A person may have added it at a commit of their own choice.
  if (listIterations(ctx, skill.uid)[0]?.summary.code !== 'op.installProject') return false
  const theirs = committedFiles(ctx, fetched)
  const update = mergeUpdate(ctx, skill, installedFiles(ctx, skill, origin), theirs)
  if (update.conflicts.length > 0 || seriousKeys(update.risks).length > 0) return false
  const place = { url: source.url, ref: pin.commit, revision: pin.commit, path: candidate.path }
  takeUpdate(draft, update, { ...origin, ...place, base: storeManifest(ctx, theirs) }, copyOf(candidate))
  const names = [skill, ...renamesOf(ctx, skill.uid)].map(({ link_name }) => link_name)
  if (!names.includes(pin.name) && !obstacleToRename(draft, skill, pin.name))
    moveSkill(draft, skill, pin.name)
  return true
}
