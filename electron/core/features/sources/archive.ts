import { createReadStream, statSync } from 'node:fs'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { crc32 } from 'node:zlib'
import { getFileNameLowLevel, openPromise, type Entry } from 'yauzl'
import { causeOf, Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { libraryDisk } from '#core/foundation/disk/portable.ts'
import { linkStaysInside } from '#core/foundation/trees/copy.ts'
import { readTarball } from './tarball.ts'
import {
  assertWithinLimits,
  bytesOf,
  isInGitFolder,
  MAX_SOURCE_FILES,
  Unpacker,
  type PackedEntry,
} from './unpack.ts'

const UTF8_NAME = 0x800
/** Unix and macOS, as a zip records the system that made it. They write UTF-8 names without setting the flag. */
const UTF8_SYSTEMS = [3, 19]
const SYSTEM_FILES = /(?:^|\/)(?:__MACOSX\/|\._|\.DS_Store$|Thumbs\.db$)/
/** Text compresses about ten times. Small archives are allowed at any ratio. */
const MAX_EXPANSION = 200
const ALWAYS_ALLOWED_BYTES = 50_000_000

const nameOf = (entry: Entry, flags: number): string =>
  getFileNameLowLevel(flags, entry.fileNameRaw, entry.extraFields, false)

/** Windows writes names in the local code page, such as GBK, and the zip does not record which one. */
function hasReadableName({ entry, path }: ReturnType<typeof describe>): boolean {
  // The flag makes no difference to a name that is ASCII, or is also given in a Unicode path field.
  const isDeclared = nameOf(entry, entry.generalPurposeBitFlag) === path
  return (isDeclared || UTF8_SYSTEMS.includes(entry.versionMadeBy >> 8)) && !path.includes('\uFFFD')
}

function describe(entry: Entry): PackedEntry & { entry: Entry } {
  const path = nameOf(entry, UTF8_NAME)
  const mode = entry.externalFileAttributes >>> 16
  const kind = (mode & 0o170000) === 0o120000 ? 'link' : mode & 0o100 ? 'executable' : 'file'
  return { entry, path, kind, size: entry.uncompressedSize }
}

interface Unpacked {
  links: string[]
  leftOut: string[]
}

interface Options {
  /** What a message calls the archive. */
  source?: string
  /** A `.tar.gz` file has everything in one folder, which is dropped. */
  isWrapped?: boolean
}

const isJunk = ({ path }: PackedEntry): boolean => SYSTEM_FILES.test(path) || isInGitFolder(path)

function assertExpansion(source: string, packedBytes: number, bytes: number): void {
  if (bytes > Math.max(ALWAYS_ALLOWED_BYTES, packedBytes * MAX_EXPANSION))
    throw new Refusal('error.absurdExpansion', {
      source,
      megabytes: Math.round(bytes / 1e6),
      limit: MAX_EXPANSION,
    })
}

/** It has no table of contents, so it is read twice: nothing is written before all of it has been checked. */
function untar(
  ctx: Context,
  file: string,
  to: string,
  { source = file, isWrapped = false }: Options,
): Unpacked {
  const entries: PackedEntry[] = []
  const { size } = statSync(file)
  let bytes = 0
  readTarball(file, isWrapped, (entry) => {
    assertWithinLimits(source, entries.push(entry), (bytes += entry.size))
    assertExpansion(source, size, bytes)
  })
  const unpacker = new Unpacker(
    to,
    source,
    entries.filter((entry) => !isJunk(entry)),
    libraryDisk(ctx.paths),
  )
  readTarball(file, isWrapped, (entry) =>
    isJunk(entry) ? undefined : (content) => unpacker.write(entry, content),
  )
  return { links: unpacker.finish(), leftOut: [...unpacker.leftOut] }
}

async function unzip(ctx: Context, file: string, to: string, source: string): Promise<Unpacked> {
  const zip = await openPromise(file, { decodeStrings: false, autoClose: false })
  try {
    const entries: ReturnType<typeof describe>[] = []
    for await (const entry of zip.eachEntry()) {
      const packed = describe(entry)
      if (isJunk(packed)) continue
      if (!hasReadableName(packed)) throw new Refusal('error.archiveNames', { path: source })
      if (!packed.path.endsWith('/')) entries.push(packed)
      if (entries.length > MAX_SOURCE_FILES) break
    }
    assertExpansion(source, zip.fileSize, bytesOf(entries))
    const unpacker = new Unpacker(to, source, entries, libraryDisk(ctx.paths))
    for (const [index, packed] of entries.entries()) {
      const content = await buffer(await zip.openReadStreamPromise(packed.entry))
      if (crc32(content) !== packed.entry.crc32) throw new Error(`${packed.path} is damaged`)
      unpacker.write(packed, content)
      await ctx.job.step('copying', index, entries.length)
    }
    return { links: unpacker.finish(), leftOut: [...unpacker.leftOut] }
  } finally {
    zip.close()
  }
}

/** Unpacks a zip or `.tar.gz` file into the empty, real folder `to`. Returns the paths that this disk cannot hold. */
export async function extractArchive(
  ctx: Context,
  file: string,
  to: string,
  options: Options = {},
): Promise<string[]> {
  const { source = file } = options
  const unpack = async (): Promise<Unpacked> => {
    const isGzip = (await buffer(createReadStream(file, { end: 1 }))).toString('hex') === '1f8b'
    return isGzip ? untar(ctx, file, to, options) : unzip(ctx, file, to, source)
  }
  const { links, leftOut } = await unpack().catch((error: unknown) => {
    const isOurs = error instanceof Refusal || (error instanceof Error && 'syscall' in error)
    throw isOurs ? error : new Refusal('error.badArchive', { path: source, cause: causeOf(error) })
  })
  const escaping = links.find(
    (path) => entryAt(join(to, path))?.isSymbolicLink() && !linkStaysInside(to, join(to, path)),
  )
  if (escaping) throw new Refusal('error.escapingLink', { source, path: escaping })
  return leftOut
}
