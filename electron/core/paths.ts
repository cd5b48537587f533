import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { isAbsolute, join, resolve } from 'node:path'
import { z } from 'zod'
import { causeOf, Refusal } from '#shared/errors.ts'
import { realPath } from './disk/locate.ts'
import { decodeText } from './disk/text.ts'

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
  backups: string
}

/** A path as a person types it. */
export function expandPath(home: string, path: string): string {
  return resolve(/^~(?:$|[/\\])/.test(path) ? join(home, path.slice(1)) : path)
}

function configFolder(env: Environment, home: string): string {
  if (process.platform === 'darwin') return join(home, 'Library', 'Application Support')
  if (process.platform === 'win32') return env.APPDATA || join(home, 'AppData', 'Roaming')
  return env.XDG_CONFIG_HOME || join(home, '.config')
}

const locationSchema = z.object({
  repo_path: z.string().nullish(),
  pending_migration_from: z.string().nullish(),
})

/** Another app that shares the library can move it, and records where. */
function recordedRoot(env: Environment, home: string): string | undefined {
  const file = join(configFolder(env, home), 'skills-manager', 'repo-config.json')
  if (!existsSync(file)) return undefined
  let location
  try {
    location = locationSchema.parse(JSON.parse(decodeText(readFileSync(file))))
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : causeOf(error)
    throw new Refusal('error.locationDamaged', { path: file, cause })
  }
  const { pending_migration_from: pending, repo_path: moved } = location
  if (pending && existsSync(pending)) return pending
  if (!moved) return undefined
  const root = moved.startsWith('~') ? expandPath(home, moved) : moved
  if (!isAbsolute(root) || !existsSync(root)) throw new Refusal('error.locationGone', { path: file, root })
  return root
}

export function resolvePaths(env: Environment): Paths {
  const home = resolve((process.platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir())
  const chosen = env.SKILLS_MANAGER_HOME || recordedRoot(env, home) || '~/.skills-manager'
  const root = realPath(expandPath(home, chosen))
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
  }
}
