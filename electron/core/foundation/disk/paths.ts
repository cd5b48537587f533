import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import { realPath } from './locate.ts'

export type Environment = Readonly<Record<string, string | undefined>>

export interface Paths {
  home: string
  /** A real path, as is everything below it. */
  root: string
  database: string
  skills: string
  state: string
  snapshots: string
  lock: string
  trash: string
  staging: string
  /** Of tools' settings files. */
  backups: string
  databaseBackups: string
  damaged: string
  downloads: string
  /** Sources that were dropped on a browser's page. */
  dropped: string
  /** Cards from worktrees, on their way into the library. */
  savedCards: string
  sync: string
}

/** A path as a person types it. */
export function expandPath(home: string, path: string): string {
  return resolve(/^~(?:$|[/\\])/.test(path) ? join(home, path.slice(1)) : path)
}

export const homeOf = (env: Environment): string =>
  resolve((WINDOWS ? env.USERPROFILE : env.HOME) || homedir())

export function pathsAt(home: string, library = '~/.skills-manager'): Paths {
  const root = realPath(expandPath(home, library))
  const state = join(root, 'state')
  return {
    home,
    root,
    database: join(root, 'skills-manager.db'),
    skills: realPath(join(root, 'skills')),
    state,
    snapshots: join(state, 'snapshots.db'),
    lock: join(state, 'lock.db'),
    trash: join(state, 'trash'),
    staging: join(state, 'staging'),
    backups: join(state, 'backups'),
    databaseBackups: join(state, 'database-backups'),
    damaged: join(state, 'damaged'),
    downloads: join(state, 'downloads'),
    dropped: join(state, 'dropped'),
    savedCards: join(state, 'saved-cards'),
    sync: join(state, 'sync'),
  }
}
