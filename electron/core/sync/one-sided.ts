import type { Context } from '../context.ts'
import { identityOf, type ManifestEntry } from '../disk/tree.ts'
import { isSameTree } from '../history/diff.ts'
import { withoutCardList } from '../merge/card-list.ts'
import { currentTree, entryFileIn } from '../merge/write-tree.ts'
import type { SkillRow } from '../storage/rows.ts'
import { baseOf, type SyncedSkill } from './state.ts'
import { canTravel } from './withheld.ts'

/** A rejected new skill stays away until its SKILL.md changes. */
export function arrivalStamp(files: ManifestEntry[]): string {
  const entry = entryFileIn(files)
  return `arrival:${entry ? identityOf(entry) : ''}`
}

/** A rejected deletion is asked about again once the skill has been edited here. */
export const removalStamp = (skill: SkillRow): string => `removal:${skill.tree_hash}`

/** True if the folder differs from what was last agreed with the remote. */
export function hasLocalEdits(ctx: Context, row: SyncedSkill, skill: SkillRow): boolean {
  const tree = withoutCardList(ctx.snapshots, currentTree(ctx, skill))
  return !isSameTree(
    baseOf(ctx, row) ?? [],
    tree.filter((entry) => canTravel(entry, tree)),
  )
}
