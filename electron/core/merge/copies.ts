import { join } from 'node:path'
import { isWritable } from '../disk/locate.ts'
import { keptBytes, manifestOf, walkTree, type ManifestEntry } from '../disk/tree.ts'
import { changedEntries } from '../history/diff.ts'
import { protectionOf } from '../library/skills.ts'
import type { Draft } from '../operations/draft.ts'
import type { PlacementRow, SkillRow } from '../storage/rows.ts'
import { ownershipOf, pathOfPlacement } from '../targets/ownership.ts'
import { hashOnceWritten } from './trees.ts'

const isPlainFile = (entry: ManifestEntry | undefined): boolean => !entry || ('hash' in entry && entry.kept)

/** Returns false if the copy has to be made afresh, or is not ours to change. */
function refreshCopy(draft: Draft, skill: SkillRow, copy: PlacementRow, wanted: ManifestEntry[]): boolean {
  const { snapshots } = draft.ctx
  const folder = pathOfPlacement(copy)
  if (ownershipOf(folder, copy) !== 'ours' || !isWritable(folder)) return false
  const changes = changedEntries(manifestOf(folder, walkTree(folder)), wanted)
  const isSimple = changes.every(
    ({ path, before, after }) =>
      isPlainFile(before) &&
      isPlainFile(after) &&
      !changes.some((other) => other.path.startsWith(`${path}/`)),
  )
  if (!isSimple) return false
  for (const { path, after } of changes)
    draft.write(
      join(folder, path),
      keptBytes(snapshots, after),
      skill.id,
      after && 'mode' in after ? after.mode : undefined,
    )
  draft.subjects.add(`folder:${copy.dir}`)
  draft.update('sm_placements', copy, { written: hashOnceWritten(wanted) })
  return true
}

/** A link shows a change at once. This gives it to the tools that hold a copy, in the same operation. */
export function refreshCopies(draft: Draft, skill: SkillRow, wanted: ManifestEntry[]): void {
  const behind = draft.ctx.db
    .all<PlacementRow>("SELECT * FROM sm_placements WHERE skill_uid = ? AND mode = 'copy'", skill.uid)
    // An outside edit that nobody has reviewed must not reach a copy this way.
    .filter((copy) => protectionOf(skill) === 'changed' || !refreshCopy(draft, skill, copy, wanted))
  if (behind.length > 0) draft.notice('notice.copiesBehind', { skill: skill.id })
}
