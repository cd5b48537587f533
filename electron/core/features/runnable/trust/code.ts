import { realpathSync, type Stats } from 'node:fs'
import { Refusal } from '#shared/errors.ts'
import type { LightContext } from '#core/foundation/context/context.ts'
import type { Database } from '#core/foundation/db/database.ts'
import { hashFile, sha256 } from '#core/foundation/disk/hash-file.ts'
import {
  isFolder,
  isReadable,
  isSettled,
  listFolder,
  stampOf,
  targetAt,
} from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { CARD_INDEX_PATH, cardAt } from '#core/foundation/skill-text/card-paths.ts'
import { CONFIG_FILE, EXECUTOR_FILE } from '#core/kernel/manifests/stored.ts'
import { GUARD_HEADING } from '#core/kernel/tools/pinned-copies.ts'
import { isScript } from '#core/services/risks/scripts.ts'

const MOST_FILES = 200_000
const NEVER_RUN = /^(?:\.git|\.DS_Store|Thumbs\.db|desktop\.ini|\.(?:mypy|pytest|ruff)_cache)$/

export const isInstalled = (path: string): boolean =>
  /(?:^|\/)(?:node_modules|\.?venv|site-packages|__pycache__)(?:\/|$)/.test(path)

/** Files that may change without ending trust, unless the code mentions them by the words in `named`. */
const BESIDE_CODE = [
  { holds: (path: string) => path.startsWith('evals/'), named: /\bevals\b/ },
  { holds: (path: string) => path === 'samples.yaml' || path.startsWith('samples/'), named: /\bsamples\b/ },
  { holds: (path: string) => path === CARD_INDEX_PATH || cardAt(path), named: /lesson-|LESSONS\.md/ },
]

export const isBesideCode = (path: string): boolean => BESIDE_CODE.some(({ holds }) => holds(path))

export interface CodeFile {
  /** Relative, with forward slashes. */
  path: string
  /** Of what a link leads to. */
  stats: Stats
  /** Set for a link to a folder that is listed under this other path. */
  sameAs?: string
  /** Set where these count instead of what the file holds. */
  bytes?: Buffer
}

/** The patterns that locking adds to a copy's .gitignore are no change to the code. */
function withoutGuard(root: string, file: CodeFile): CodeFile[] {
  const bytes =
    file.path === '.gitignore' && isReadable(`${root}/${file.path}`) && bytesIfAny(`${root}/${file.path}`)
  const start = bytes ? bytes.lastIndexOf(GUARD_HEADING) : -1
  if (!bytes || start < 0 || !/^(?:\/.+\n)+$/.test(bytes.toString('utf8', start + GUARD_HEADING.length)))
    return [file]
  return start > 0 ? [{ ...file, bytes: bytes.subarray(0, start) }] : []
}

/** Unlike a snapshot, this follows links and enters installed dependencies. */
function filesIn(root: string): CodeFile[] {
  const files: CodeFile[] = []
  const visited = new Map<string, string>()
  const visit = (prefix: string, folder: Stats): void => {
    const real = realpathSync.native(`${root}/${prefix}`)
    // What lies beside the code must still count where the code reaches it by another path.
    const key = `${BESIDE_CODE.findIndex(({ holds }) => holds(prefix))}:${real}`
    const sameAs = visited.get(key)
    if (sameAs !== undefined) return void files.push({ path: prefix, stats: folder, sameAs })
    visited.set(key, prefix)
    for (const { name } of listFolder(real)) {
      const stats = NEVER_RUN.test(name) ? undefined : targetAt(`${real}/${name}`)
      if (stats?.isDirectory()) visit(`${prefix}${name}/`, stats)
      else if (stats?.isFile()) files.push({ path: prefix + name, stats })
    }
    if (files.length > MOST_FILES) throw new Refusal('error.tooManyFiles', { path: root, limit: MOST_FILES })
  }
  const top = targetAt(root)
  if (top) visit('', top)
  return files.flatMap((file) => withoutGuard(root, file))
}

const MAX_SEARCHED_BYTES = 50_000_000

/** Leaves out cards, evals and samples, unless the manifest or one of the skill's own scripts names them. */
export function codeFiles(folder: string, files = filesIn(folder), free = BESIDE_CODE): CodeFile[] {
  const beside = free.filter(({ holds }) => files.some(({ path }) => holds(path)))
  if (beside.length === 0) return files
  const without = (kinds: typeof beside): CodeFile[] =>
    files.filter(({ path }) => !kinds.some(({ holds }) => holds(path)))
  const hasExecutor = files.some(({ path }) => path === EXECUTOR_FILE)
  const isSettings = (path: string): boolean =>
    /^(?:manifest\.ya?ml|package\.json)$/i.test(path) || (hasExecutor && path === CONFIG_FILE)
  const texts = without(beside)
    .filter(({ path, stats }) => isSettings(path) || isScript(path, stats.mode))
    .filter(({ path, stats }) => stats.isFile() && !isInstalled(path) && isReadable(`${folder}/${path}`))
    .map(({ path }) =>
      textIfAny(`${folder}/${path}`, MAX_SEARCHED_BYTES)?.replaceAll(/^[ \t]*(?:#|\/\/) .*/gm, ''),
    )
  // A script that is too large to search may name anything.
  const unnamed = beside.filter(({ named }) => !texts.some((text) => text === undefined || named.test(text)))
  // What was named is code too, and may name the rest.
  return unnamed.length < beside.length ? codeFiles(folder, files, unnamed) : without(unnamed)
}

export function hashOfFile(folder: string, { path, stats, sameAs, bytes }: CodeFile): string {
  if (bytes) return sha256().update(bytes).digest('hex')
  if (sameAs !== undefined) return `same:${sameAs}`
  if (!isReadable(`${folder}/${path}`)) return `unreadable:${stampOf(stats)}`
  return hashFile(`${folder}/${path}`)
}

export const hashOfCode = (entries: { path: string; hash: string; mode: number }[]): string =>
  sha256()
    .update(entries.map(({ path, hash, mode }) => `${path}\0${hash}:${mode & 0o100}`).join('\0'))
    .digest('hex')

/** The hash of the code as it is on disk. Every file is looked at, but read only if any file's stamp has changed. */
export function codeHashOf({ db }: LightContext, folder: string): string {
  const startedAt = Date.now()
  const files = filesIn(folder)
  const stamps = files.map(({ path, stats, sameAs }) => `${path}\n${sameAs ?? stampOf(stats)}`).join('\n')
  const known = db.get<{ hash: string }>(
    'SELECT hash FROM sm_code_hashes WHERE folder = ? AND stamps = ?',
    folder,
    stamps,
  )
  if (known) return known.hash
  const hash = hashOfCode(
    codeFiles(folder, files).map((file) => ({
      path: file.path,
      hash: hashOfFile(folder, file),
      mode: file.stats.mode,
    })),
  )
  if (files.every(({ stats }) => isSettled(stats, startedAt)))
    db.run('INSERT OR REPLACE INTO sm_code_hashes VALUES (?, ?, ?)', folder, stamps, hash)
  return hash
}

export function forgetCodeHash(db: Database, folder: string): void {
  db.run('DELETE FROM sm_code_hashes WHERE folder = ?', folder)
}

export function forgetVanishedCode(db: Database): void {
  for (const { folder } of db.all<{ folder: string }>('SELECT folder FROM sm_code_hashes'))
    if (!isFolder(folder)) forgetCodeHash(db, folder)
}
