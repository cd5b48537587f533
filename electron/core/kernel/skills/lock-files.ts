import { isAbsolute, join, posix, resolve } from 'node:path'
import { parse } from 'jsonc-parser'
import { z } from 'zod'
import type { Context } from '#core/foundation/context/context.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import type { StoredOrigin } from './origin.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'

const entrySchema = z.object({
  source: z.string(),
  sourceType: z.string(),
  sourceUrl: z.string().optional(),
  ref: z.string().optional(),
  skillPath: z.string().optional(),
})
const lockSchema = z.object({ skills: z.record(z.string(), entrySchema.nullable().catch(null)) })

function originIn(
  { source, sourceType, sourceUrl, ref, skillPath }: z.infer<typeof entrySchema>,
  project: string | null,
): StoredOrigin | undefined {
  const unknown = { revision: null, base: null }
  if (sourceType === 'local') {
    const url = project ? resolve(project, source) : (sourceUrl ?? source)
    return isAbsolute(url) ? { ...unknown, kind: 'folder', url, ref: null, path: null } : undefined
  }
  if (!['git', 'github', 'gitlab'].includes(sourceType)) return undefined
  const url = sourceUrl ?? (sourceType === 'github' ? `https://github.com/${source}` : source)
  return {
    ...unknown,
    kind: 'git',
    url: withoutCredentials(url),
    ref: ref ?? null,
    path: skillPath ? posix.dirname(skillPath) : null,
  }
}

/** By skill name, the origins that the `skills` command has recorded, globally or in a project. */
export function lockedOrigins(
  { env, paths }: Context,
  project: string | null,
): Map<string, StoredOrigin | undefined> {
  const global = env.XDG_STATE_HOME ? join(env.XDG_STATE_HOME, 'skills') : join(paths.home, '.agents')
  const file = project ? join(project, 'skills-lock.json') : join(global, '.skill-lock.json')
  const lock = lockSchema.safeParse(parse(textIfAny(file) ?? '')).data
  return new Map(
    Object.entries(lock?.skills ?? {}).map(([name, entry]) => [
      name,
      entry ? originIn(entry, project) : undefined,
    ]),
  )
}
