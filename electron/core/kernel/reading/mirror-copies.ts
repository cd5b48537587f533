import type { LightContext } from '#core/foundation/context/context.ts'
import { readMeta } from '#core/foundation/db/database.ts'

export const MIRROR_COPIES = 'worktree_copies'

/** The copies that we made in worktrees: by path, the hash of what was written. */
export const mirrorCopies = ({ db }: Pick<LightContext, 'db'>): Map<string, string> =>
  new Map(JSON.parse(readMeta(db, MIRROR_COPIES) ?? '[]') as [string, string][])
