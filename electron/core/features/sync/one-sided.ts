import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { ignoredIn } from '#core/foundation/secrets/ignored.ts'
import { changedEntries } from '#core/foundation/trees/diff.ts'
import { identityOf, type Tree } from '#core/foundation/trees/tree.ts'
import { withoutCardList } from '#core/features/merging/card-list.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import { unkeptIn } from './exchange.ts'
import { baseOf, type SyncedSkill } from './state.ts'
import { isSyncable } from './withheld.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'

/** A rejected new skill stays away until its SKILL.md changes. */
export function arrivalFingerprint(files: Tree): string {
  const entry = entryFileIn(files)
  return `arrival:${entry ? identityOf(entry) : ''}`
}

/** A rejected deletion is asked about again once the skill has been edited here. */
export const removalFingerprint = (skill: SkillRow): string => `removal:${skill.tree_hash}`

/** Marks a skill that was removed while it was not shared, so that sharing more later does not remove it for everyone. */
export const REMOVED_ONLY_HERE = 'removed-only-here'

/** True if the folder differs from what was last agreed with the remote, by more than new ignored files. */
export function hasLocalEdits(
  ctx: Context,
  row: SyncedSkill,
  skill: SkillRow,
  counts = (_path: string) => true,
): boolean {
  const tree = withoutCardList(ctx.snapshots, currentTree(ctx, skill))
  const unknown = new Set(unkeptIn(tree))
  const isIgnored = ignoredIn(skill.path)
  return changedEntries(
    (baseOf(ctx, row) ?? []).filter(({ path }) => !unknown.has(path)),
    tree.filter((entry) => isSyncable(entry, tree)),
  ).some(({ path, before }) => counts(path) && (before || !isIgnored(path)))
}
