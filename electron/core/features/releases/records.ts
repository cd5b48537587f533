import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow, Tables } from '#core/foundation/db/rows.ts'
import { isSecretFile } from '#core/foundation/disk/content.ts'
import { byPath } from '#core/foundation/trees/merge.ts'
import { treeHashOf, type Tree } from '#core/foundation/trees/tree.ts'
import { listIterations, survivingAt, survivingManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { isCardFile } from '#core/features/merging/card-list.ts'

export type ReleaseRow = Tables['sm_releases']

export type ReceivedRelease = Pick<ReleaseRow, 'tag' | 'notes' | 'author' | 'at'> & { files: string }

export const releaseRows = (ctx: Context, uid: string): ReleaseRow[] =>
  ctx.db.all('SELECT * FROM sm_releases WHERE skill_uid = ?', uid)

const contentOf = (tree: Tree): string =>
  treeHashOf(tree.filter(({ path }) => !isCardFile(path) && !isSecretFile(path)).sort(byPath))

/** Returns a search for the first iteration that had a manifest's files, apart from cards and private files. */
export function iterationFinder(ctx: Context, skill: SkillRow): (files: string) => number | null {
  let known: Map<string, number> | undefined
  return (files) => {
    known ??= new Map(
      listIterations(ctx, skill.uid)
        .toReversed()
        .map(({ iteration }) => [contentOf(survivingAt(ctx, skill, iteration)), iteration]),
    )
    return known.get(contentOf(survivingManifest(ctx, files))) ?? null
  }
}

export const receiveRelease = (draft: Draft, uid: string, release: ReceivedRelease): void =>
  draft.put('sm_releases', { ...release, skill_uid: uid, iteration: 0 })

export function retagRelease(draft: Draft, row: ReleaseRow, tag: string): ReleaseRow {
  draft.delete('sm_releases', row)
  draft.put('sm_releases', { ...row, tag })
  return { ...row, tag }
}
