import { constants, copyFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join, posix, resolve } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import { tryLink } from '#core/foundation/disk/link.ts'
import { entryAt, errorCode, isInside, realPath } from '#core/foundation/disk/locate.ts'
import { canHold, unholdable, type Disk } from '#core/foundation/disk/portable.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'

/** The largest of 2,727 public skills has 1,104 files and 15 MB. */
export const MAX_SOURCE_FILES = 200_000
const MAX_SOURCE_BYTES = 1_000_000_000

export interface PackedEntry {
  path: string
  size: number
  kind: 'file' | 'executable' | 'link' | 'folder'
}

export const bytesOf = (entries: PackedEntry[]): number => entries.reduce((sum, { size }) => sum + size, 0)

/** A `.git` folder from a stranger could make the next git command there run a program. */
export const isInGitFolder = (path: string): boolean => /(?:^|\/)(?:\.git[. ]*|git~1)(?:\/|$)/i.test(path)

export function assertWithinLimits(source: string, files: number, bytes: number): void {
  if (files > MAX_SOURCE_FILES || bytes > MAX_SOURCE_BYTES)
    throw new Refusal('error.sourceOverLimit', {
      source,
      files: MAX_SOURCE_FILES,
      megabytes: MAX_SOURCE_BYTES / 1e6,
    })
}

/** Refuses what is too large, or would be written outside its folder. */
export function assertUnpackable(source: string, entries: PackedEntry[]): void {
  assertWithinLimits(source, entries.length, bytesOf(entries))
  const escaping = entries.find(({ path }) => /^(?:[/\\]|[a-z]:)|(?:^|[/\\])\.\.(?:[/\\]|$)|\0/i.test(path))
  if (escaping) throw new Refusal('error.escapingPath', { source, path: escaping.path })
}

/** What the disk cannot hold. The skills `Notes` and `notes` would be mixed in one folder, so one is left out whole. */
function leftOutOn(disk: Disk, paths: string[]): Set<string> {
  const refused = unholdable(disk, paths)
  const skillsIn = (some: Set<string>): Set<string> =>
    new Set([...some].flatMap((path) => (isEntryName(posix.basename(path)) ? `${posix.dirname(path)}/` : [])))
  if (skillsIn(refused).size === 0) return refused
  const lost = [...skillsIn(refused).difference(skillsIn(new Set(paths).difference(refused)))]
  const rest = paths.filter((path) => !lost.some((folder) => path.startsWith(folder)))
  return new Set(paths).difference(new Set(rest)).union(unholdable(disk, rest))
}

/** Writes the entries of an archive or a commit into an empty folder, and nowhere else. */
export class Unpacker {
  readonly leftOut = new Set<string>()
  readonly #disk: Disk
  readonly #admitted: PackedEntry[] = []
  readonly #folders = new Set(['.'])
  readonly #root: string
  readonly #source: string
  readonly #links: { path: string; target: string }[] = []
  #copiedBytes = 0

  /** Refuses before it writes a byte. */
  constructor(root: string, source: string, entries: PackedEntry[], disk: Disk) {
    this.#root = root
    this.#source = source
    this.#disk = disk
    this.admit(entries)
    this.expect(entries.map(({ path }) => path))
    mkdirSync(root, { recursive: true })
  }

  /** Works out which of these paths the disk cannot hold, whichever of them are written later. */
  expect(paths: string[]): void {
    for (const path of leftOutOn(this.#disk, paths)) this.leftOut.add(path)
  }

  /** Counts more entries towards the limits, before they are written. */
  admit(entries: PackedEntry[]): void {
    for (const entry of entries) this.#admitted.push(entry)
    assertUnpackable(this.#source, this.#admitted)
  }

  /** A step at a time, so that it never goes through a link. */
  #enter(path: string): void {
    if (this.#folders.has(path)) return
    this.#enter(posix.dirname(path))
    if (!entryAt(join(this.#root, path))?.isDirectory()) mkdirSync(join(this.#root, path))
    this.#folders.add(path)
  }

  makeFolder(path: string): void {
    assertUnpackable(this.#source, [{ path, size: 0, kind: 'folder' }])
    if (canHold(this.#disk, path)) this.#create(path, () => this.#enter(path))
  }

  #create(path: string, make: (file: string) => void): void {
    try {
      make(join(this.#root, path))
    } catch (error) {
      if (!['EEXIST', 'ENOTDIR', 'EISDIR'].includes(errorCode(error) ?? '')) throw error
      throw new Refusal('error.duplicateEntry', { source: this.#source, path })
    }
  }

  write({ path, kind }: PackedEntry, bytes: Buffer): void {
    if (this.leftOut.has(path)) return
    this.#create(path, (file) => {
      this.#enter(posix.dirname(path))
      if (kind === 'link') this.#links.push({ path, target: String(bytes) })
      else if (kind === 'folder') mkdirSync(file)
      else writeFileSync(file, bytes, { flag: 'wx', mode: kind === 'executable' ? 0o755 : 0o644 })
    })
  }

  /** Where no link can be made, one to a file of the source becomes a copy. Any other is a plain file, as in git. */
  #standIn(file: string, target: string): void {
    const real = realPath(resolve(dirname(file), target))
    const stats = isInside(real, this.#root) ? entryAt(real) : undefined
    if (stats?.isFile() && (this.#copiedBytes += stats.size) <= MAX_SOURCE_BYTES)
      copyFileSync(real, file, constants.COPYFILE_EXCL)
    else writeFileSync(file, target, { flag: 'wx' })
  }

  /** Links are made last, so that nothing is ever written through one. Returns their paths. */
  finish(): string[] {
    const links = this.#links.splice(0)
    for (const { path, target } of links) {
      this.#create(path, (file) => {
        if (WINDOWS || !tryLink(target, file)) this.#standIn(file, target)
      })
    }
    return links.map(({ path }) => path)
  }
}
