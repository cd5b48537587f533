// A home that was copied shares nothing with its original, which goes on with a library of its own.
import { existsSync } from 'node:fs'
import { Refusal } from '#shared/errors.ts'
import type { LightContext } from '../context.ts'
import { isInside, realPath } from '../disk/locate.ts'
import type { Draft } from '../operations/draft.ts'
import { readMeta } from '../storage/database.ts'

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

/** A link that was copied, such as `~/.claude` into dotfiles, may still lead there. Projects added since are meant. */
export function guardOriginalHome({ ctx, steps }: Draft): void {
  const original = originalHome(ctx)
  if (!original) return
  const isTheirs = inOriginalHome(ctx)
  const projects = ctx.db.all<{ path: string }>('SELECT path FROM sm_projects')
  const path = steps
    .flatMap((step) => (step.kind === 'move' ? [step.from, step.path] : step.path))
    .find((each) => isTheirs(each) && !projects.some((project) => isInside(each, project.path)))
  if (path) throw new Refusal('error.inOriginalHome', { path, home: original.home })
}
