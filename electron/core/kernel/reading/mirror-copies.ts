import type { LightContext } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'

const KEY = 'worktree_copies'

export interface MirrorCopy {
  /** That of the project's link or copy which it stands for. */
  written: string
  /** The hash of the files that it was made from. */
  from: string
  /** Its own hash, which differs on a disk that keeps no links or modes. */
  hash: string
  /** The skill's uid, and the cards that need no saving. Without them, `hash` covers the cards too. */
  skill?: string | undefined
  cards?: string[] | undefined
}

type Stored = [
  path: string,
  written: string,
  from?: string,
  hash?: string,
  more?: Pick<MirrorCopy, 'skill' | 'cards'>,
]

/** The copies that we made in worktrees, by path. */
export const mirrorCopies = ({ db }: Pick<LightContext, 'db'>): Map<string, MirrorCopy> =>
  new Map(
    (JSON.parse(readMeta(db, KEY) ?? '[]') as Stored[]).map(
      ([path, written, from = written, hash = from, more]) => [path, { written, from, hash, ...more }],
    ),
  )

export function storeMirrorCopies({ db }: Pick<LightContext, 'db'>, copies: Map<string, MirrorCopy>): void {
  const text = JSON.stringify(
    [...copies].map(([path, { written, from, hash, ...more }]): Stored => [path, written, from, hash, more]),
  )
  if (text !== (readMeta(db, KEY) ?? '[]')) writeMeta(db, KEY, text)
}
