// A home that was copied shares nothing with its original, which goes on with a library of its own.
import { existsSync } from 'node:fs'
import type { LightContext } from '#core/foundation/context/context.ts'
import { readMeta } from '#core/foundation/db/database.ts'
import { isInside, realPath } from '#core/foundation/disk/locate.ts'

export const ORIGINAL_HOME = 'original_home'

export interface OriginalHome {
  home: string
  /** Its library's database. Once that is gone, the home has simply moved. */
  database: string
}

export function originalHome({ db }: LightContext): OriginalHome | undefined {
  const stored = readMeta(db, ORIGINAL_HOME)
  const original = stored ? (JSON.parse(stored) as OriginalHome) : undefined
  return original && existsSync(original.database) ? original : undefined
}

/** Tells whether a real path lies in the home that this one was copied from. */
export function inOriginalHome(ctx: LightContext): (path: string) => boolean {
  const original = originalHome(ctx)?.home
  if (!original) return () => false
  const home = realPath(ctx.paths.home)
  // One of the two may lie inside the other.
  return (path) => isInside(path, original) && !(isInside(path, home) && isInside(home, original))
}
