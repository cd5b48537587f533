import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { STRICTEST_DISK, unholdable } from '#core/foundation/disk/portable.ts'
import { isCredentialFile } from '#core/foundation/secrets/files.ts'
import { ignoredIn } from '#core/foundation/secrets/ignored.ts'
import type { ManifestEntry, Tree } from '#core/foundation/trees/tree.ts'
import { reasonsToWithhold } from '#core/features/sync/withheld.ts'

/** Tells which files of `tree` stay on this machine, so that no commit can have them as they are. */
export function heldBackIn(ctx: Context, skill: SkillRow, tree: Tree, committed: Tree) {
  const isIgnored = ignoredIn(skill.path)
  const reasonToWithhold = reasonsToWithhold(ctx, skill, tree, committed)
  const [paths, known] = [tree, committed].map((each) => each.map(({ path }) => path))
  const unportable = unholdable(STRICTEST_DISK, paths ?? [], known)
  return (entry: ManifestEntry): boolean =>
    isIgnored(entry.path) ||
    isCredentialFile(entry.path) ||
    unportable.has(entry.path) ||
    reasonToWithhold(entry) !== undefined
}
