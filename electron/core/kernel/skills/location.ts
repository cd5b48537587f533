import { existsSync } from 'node:fs'
import { isAbsolute, join } from 'node:path'
import { z } from 'zod'
import { causeOf, Refusal } from '#shared/errors.ts'
import { MAC, WINDOWS } from '#core/foundation/base/platform.ts'
import { expandPath, homeOf, pathsAt, type Environment, type Paths } from '#core/foundation/disk/paths.ts'
import { readText } from '#core/foundation/disk/text.ts'

function configFolder(env: Environment, home: string): string {
  if (MAC) return join(home, 'Library', 'Application Support')
  if (WINDOWS) return env.APPDATA || join(home, 'AppData', 'Roaming')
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
    location = locationSchema.parse(JSON.parse(readText(file)))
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
  const home = homeOf(env)
  return pathsAt(home, env.SKILLS_MANAGER_HOME || recordedRoot(env, home))
}
