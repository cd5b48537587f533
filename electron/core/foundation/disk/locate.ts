import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  statfsSync,
  statSync,
  type Dirent,
  type Stats,
} from 'node:fs'
import { basename, dirname, join, sep } from 'node:path'

export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | null)?.code

const NOTHING_THERE = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'EINVAL', 'ENAMETOOLONG'])

/** Only "there is no such thing" is swallowed. A folder we may not read is not an empty one. */
function unlessAbsent<Result>(look: () => Result): Result | undefined {
  try {
    return look()
  } catch (error) {
    if (NOTHING_THERE.has(errorCode(error) ?? '')) return undefined
    throw error
  }
}

/** The entry itself, even a dangling link. */
export const entryAt = (path: string): Stats | undefined =>
  unlessAbsent(() => lstatSync(path, { throwIfNoEntry: false }))

/** What the path leads to, through links. */
export const targetAt = (path: string): Stats | undefined =>
  unlessAbsent(() => statSync(path, { throwIfNoEntry: false }))

function isAllowed(path: string, mode: number): boolean {
  try {
    accessSync(path, mode)
    return true
  } catch {
    return false
  }
}

/** False too for a name that is not valid UTF-8, since such a file cannot be opened by name here. */
export const isReadable = (path: string): boolean => isAllowed(path, constants.R_OK)
export const isWritable = (path: string): boolean => isAllowed(path, constants.W_OK)
export const isExecutable = (path: string): boolean => isAllowed(path, constants.X_OK)

/** Less than a megabyte is left. Some network drives report no size at all. */
export function isNearlyFull(folder: string): boolean {
  const { blocks, bavail, bsize } = statfsSync(folder)
  return blocks > 0 && bavail * bsize < 1e6
}

/** True for a folder that we may not look into, or that lies inside one. */
export const isInaccessible = (path: string): boolean =>
  !isReadable(selfAndParents(path).find((each) => existsSync(each)) ?? path)

export const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory()

export const linkTextAt = (path: string): string | undefined => unlessAbsent(() => readlinkSync(path))

export const existingRealPath = (path: string): string | undefined =>
  unlessAbsent(() => realpathSync.native(path))

/** Sorted by name; empty if there is no folder. */
export function listFolder(path: string): Dirent[] {
  const entries = unlessAbsent(() => readdirSync(path, { withFileTypes: true })) ?? []
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1))
}

/** For showing things only: a folder that we may not read shows as empty, and the scan reports it. */
export function peekFolder(path: string): Dirent[] {
  try {
    return listFolder(path)
  } catch (error) {
    if (isReadable(path)) throw error
    return []
  }
}

/** The real path of something that need not exist yet. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path))
  }
}

/** True for the folder itself too. Both paths must be real, or at least normalised. */
export const isInside = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep)

export const overlaps = (a: string, b: string): boolean => isInside(a, b) || isInside(b, a)

/** The path and each folder above it, nearest first. */
export function* selfAndParents(path: string): Generator<string> {
  yield path
  if (dirname(path) !== path) yield* selfAndParents(dirname(path))
}

/** Changes whenever the file may have. */
export const stampOf = (stats: Stats): string =>
  `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`

/** Some disks keep times to two seconds, so what is younger could change again and keep its stamp. */
export const isSettled = (stats: Stats, now: number): boolean => stats.ctimeMs < now - 2000
