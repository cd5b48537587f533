// The `skills` command records nothing of a global install from a `file:` URL. But that repository is on this disk.
import { dirname, join, posix } from 'node:path'
import { pathToFileURL } from 'node:url'
import { MAC } from '#core/foundation/base/platform.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isFolder, peekFolder, realPath, targetAt } from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { blobIdOf, formsOf } from '#core/foundation/git/blob-id.ts'
import { commitsIn, RAW_LOG } from '#core/foundation/git/raw-log.ts'
import { askGit } from '#core/foundation/git/run-git.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import { knownProjects } from '#core/kernel/tools/catalogue.ts'
import type { StoredOrigin } from '#core/kernel/skills/origin.ts'

/** A look into these makes macOS ask the user for permission. */
const GUARDED = MAC ? ['Desktop', 'Documents', 'Downloads', 'Library'] : []

/** One version of a `SKILL.md` in a repository. */
interface Published {
  repository: string
  path: string
  id: string
  committedAt: number
}

const isRepository = (folder: string): boolean => isFolder(join(folder, '.git'))

const foldersIn = (folder: string): string[] =>
  peekFolder(folder).flatMap((child) =>
    child.isDirectory() && !child.name.startsWith('.') ? child.name : [],
  )

/** The user's projects, and the repositories up to two folders below their home. */
function repositoriesOf(ctx: Context): Set<string> {
  const home = realPath(ctx.paths.home)
  const nearby = foldersIn(home)
    .filter((name) => !GUARDED.includes(name))
    .map((name) => join(home, name))
    .flatMap((folder) =>
      isRepository(folder) ? folder : foldersIn(folder).map((name) => join(folder, name)),
    )
  return new Set([...nearby, ...knownProjects(ctx)].filter(isRepository))
}

/** Newest first. A tool's folder, such as `.claude/skills`, holds copies and is nobody's source. */
function publishedIn(ctx: Context, repository: string): Published[] {
  const hasEntry = (folder: string): boolean => targetAt(join(repository, folder, ENTRY_FILE)) !== undefined
  const places = foldersIn(repository).filter((name) => name === 'skills' || hasEntry(name))
  if (hasEntry('')) places.push(ENTRY_FILE)
  if (places.length === 0) return []
  const log = askGit(ctx.env, repository, [...RAW_LOG, 'HEAD', '--', ...places])
  return commitsIn(log ?? '').flatMap(({ committedAt, changes }) =>
    changes
      .filter(({ path }) => posix.basename(path) === ENTRY_FILE)
      .map(({ path, id }) => ({ repository, path: posix.dirname(path), id, committedAt })),
  )
}

/**
 * Gives the origin of a skill in that command's global folder, if just one repository had committed this very
 * `SKILL.md` by the time it was written. The repositories are read once, when first needed.
 */
export function localOrigins(ctx: Context): (folder: string) => StoredOrigin | undefined {
  const installed = realPath(join(ctx.paths.home, '.agents', 'skills'))
  let byId: Map<string, Published[]> | undefined
  return (folder) => {
    if (dirname(folder) !== installed) return undefined
    byId ??= Map.groupBy(
      [...repositoriesOf(ctx)].flatMap((repository) => publishedIn(ctx, repository)),
      ({ id }) => id,
    )
    const entry = join(folder, ENTRY_FILE)
    const writtenAt = targetAt(entry)?.mtimeMs ?? 0
    const [first, ...others] = formsOf(bytesIfAny(entry))
      .flatMap((form) => byId?.get(blobIdOf(form)) ?? [])
      .filter(({ committedAt }) => committedAt <= writtenAt)
    if (!first || others.some(({ repository }) => repository !== first.repository)) return undefined
    const url = pathToFileURL(first.repository).href
    return { kind: 'git', url, ref: null, path: first.path, revision: null, base: null }
  }
}
