import { createHash } from 'node:crypto'
import { isAbsolute, join, posix, resolve, sep } from 'node:path'
import { parse } from 'jsonc-parser'
import { z } from 'zod'
import type { Context } from '#core/foundation/context/context.ts'
import { existingRealPath, targetAt } from '#core/foundation/disk/locate.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import type { StoredOrigin } from './origin.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'

const entrySchema = z.object({
  source: z.string(),
  sourceType: z.string(),
  sourceUrl: z.string().optional(),
  sourceBaseUrl: z.string().optional(),
  wellKnownDigest: z.string().optional(),
  ref: z.string().optional(),
  skillPath: z.string().optional(),
  skillFolderHash: z.string().optional(),
  computedHash: z.string().optional(),
  updatedAt: z.string().optional(),
})
const lockSchema = z.object({ skills: z.record(z.string(), entrySchema.nullable().catch(null)) })

const ranges = z.record(z.string(), z.string()).catch({})
const packageSchema = z.object({ dependencies: ranges, devDependencies: ranges })

/** A workspace's package, or one from git or a file, may have a stranger's namesake in the registry. */
function isFromRegistry(project: string, name: string): boolean {
  const listed = packageSchema.safeParse(parse(textIfAny(join(project, 'package.json')) ?? '')).data
  const range = listed?.dependencies[name] ?? listed?.devDependencies[name] ?? ''
  const installed = existingRealPath(join(project, 'node_modules', name)) ?? ''
  return /^(?:[\d^~<>=*][^/:]*|latest)$/.test(range) && installed.split(sep).includes('node_modules')
}

function originIn(
  name: string,
  {
    sourceBaseUrl,
    wellKnownDigest,
    source,
    sourceType,
    sourceUrl,
    ref,
    skillPath,
    skillFolderHash,
    computedHash,
  }: z.infer<typeof entrySchema>,
  project: string | null,
): StoredOrigin | undefined {
  const unknown = { revision: null, base: null, locked: skillFolderHash || computedHash || wellKnownDigest }
  if (sourceType === 'local') {
    const url = project ? resolve(project, source) : (sourceUrl ?? source)
    return isAbsolute(url) ? { ...unknown, kind: 'folder', url, ref: null, path: null } : undefined
  }
  if (sourceType === 'well-known') {
    // The global file's `sourceUrl` is that of the skill's own file.
    const site = URL.parse(sourceBaseUrl ?? sourceUrl ?? '')
    if (!site || (!sourceBaseUrl && !project && !site.pathname.includes('/.well-known/'))) return undefined
    const url = site.origin + site.pathname.replace(/\/(?:\.well-known\/.*)?$/, '')
    return { ...unknown, kind: 'site', url, ref: null, path: name }
  }
  const path = skillPath ? posix.dirname(skillPath) : null
  if (sourceType === 'node_modules')
    return project && isFromRegistry(project, source)
      ? { ...unknown, kind: 'npm', url: `npm:${source}`, ref: null, path }
      : undefined
  if (!['git', 'github', 'gitlab'].includes(sourceType)) return undefined
  const url = sourceUrl ?? (sourceType === 'github' ? `https://github.com/${source}` : source)
  return {
    ...unknown,
    kind: 'git',
    url: withoutCredentials(url),
    ref: ref ?? null,
    path,
  }
}

export interface LockedSkill {
  origin: StoredOrigin | undefined
  /** When it was last installed, or else when the lock file was last written. */
  at: number
}

/** By skill name, what the `skills` command has recorded, globally or in a project. */
export function lockedSkills({ env, paths }: Context, project: string | null): Map<string, LockedSkill> {
  const global = env.XDG_STATE_HOME ? join(env.XDG_STATE_HOME, 'skills') : join(paths.home, '.agents')
  const file = project ? join(project, 'skills-lock.json') : join(global, '.skill-lock.json')
  const lock = lockSchema.safeParse(parse(textIfAny(file) ?? '')).data
  const written = targetAt(file)?.mtimeMs ?? 0
  return new Map(
    Object.entries(lock?.skills ?? {}).flatMap(([name, entry]) =>
      entry
        ? [
            [
              name,
              { origin: originIn(name, entry, project), at: Date.parse(entry.updatedAt ?? '') || written },
            ],
          ]
        : [],
    ),
  )
}

/** How that command hashes a skill's plain files. For a global install from GitHub, it records git's tree id instead. */
function lockHashOf(files: { path: string; bytes: Buffer }[]): string {
  const digest = createHash('sha256')
  for (const { path, bytes } of files.toSorted((a, b) => a.path.localeCompare(b.path)))
    if (!path.split('/').includes('node_modules')) digest.update(path).update(bytes)
  return digest.digest('hex')
}

/** Whether a lock's hash is of these files. For a site, it is the digest of a lone SKILL.md, or of all files. */
export function matchesLock(files: { path: string; bytes: Buffer }[], locked: string): boolean {
  if (!locked.startsWith('sha256:')) return lockHashOf(files) === locked
  const sorted = files.toSorted((a, b) => (a.path < b.path ? -1 : 1))
  const all = sorted.flatMap(({ path, bytes }) => [Buffer.from(`${path}\0`), bytes, Buffer.from('\0')])
  return [all, files.map(({ bytes }) => bytes)].some(
    (parts) => `sha256:${createHash('sha256').update(Buffer.concat(parts)).digest('hex')}` === locked,
  )
}

/** True for a file that some version of that command does not copy. */
export const mayBeLeftOut = (path: string): boolean =>
  path.split('/').some((name) => /^(?:metadata\.json$|README\.md$|[._])/.test(name))
