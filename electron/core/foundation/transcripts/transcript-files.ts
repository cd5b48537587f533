import { closeSync, constants, createReadStream, openSync, readSync, realpathSync } from 'node:fs'
import { sep } from 'node:path'
import { createZstdDecompress } from 'node:zlib'
import { nodeCrypto } from '#core/foundation/base/crypto.ts'
import { causeOf } from '#shared/errors.ts'
import type { ScanReport } from '#shared/model/app.ts'
import { isFolder, isReadable, listFolder, targetAt } from '#core/foundation/disk/locate.ts'
import { LineFilter } from './lines.ts'

export interface TranscriptFile {
  path: string
  size: number
  changedAt: number
  /** When its content last changed. */
  writtenAt: number
  /** Its content, if it was made from a database and `path` is no file. */
  bytes?: Buffer
}

/** A folder of transcripts. With `subfolder`, only `<folder>/<project>/<subfolder>` holds them. */
export interface TranscriptRoot {
  folder: string
  subfolder?: string | undefined
}

export const CHUNK_BYTES = 256 * 1024
const FINGERPRINT_BYTES = 512

export const isTranscriptName = (path: string): boolean => /\.jsonl(?:\.zst)?$/.test(path)
export const isCompressed = (path: string): boolean => path.endsWith('.zst')

/** Only regular files count, because reading a pipe or a device might never end. */
export function fileAt(path: string): TranscriptFile | undefined {
  const stats = targetAt(path)
  return stats?.isFile()
    ? { path, size: stats.size, changedAt: stats.ctimeMs, writtenAt: Math.floor(stats.mtimeMs) }
    : undefined
}

/** Whether a path below the root may be a transcript, or a folder on the way to one. */
export function mayLeadToTranscript({ folder, subfolder }: TranscriptRoot, path: string): boolean {
  if (subfolder === undefined) return true
  const [project = '', below] = path.slice(folder.length + 1).split(sep)
  return below === undefined ? !isTranscriptName(project) : below === subfolder
}

/** Lists the transcripts, and the folders that were looked into, in a root or in a part of it. */
export function findTranscripts(
  root: TranscriptRoot,
  start = root.folder,
  isLeftOut?: (folder: string) => boolean,
) {
  const files: TranscriptFile[] = []
  const folders: string[] = []
  const skipped: ScanReport['skipped'] = []
  const followed = new Set<string>()

  function visitFolder(folder: string): void {
    folders.push(folder)
    for (const entry of listFolder(folder)) {
      const path = folder + sep + entry.name
      if (!mayLeadToTranscript(root, path) || isLeftOut?.(path)) continue
      attempt(path, () => {
        if (entry.isDirectory()) visitFolder(path)
        else if (isTranscriptName(entry.name)) {
          const file = fileAt(path)
          if (file) files.push(file)
        } else if (entry.isSymbolicLink()) follow(path)
      })
    }
  }

  function follow(path: string): void {
    if (!isFolder(path)) return
    const real = realpathSync.native(path)
    if (followed.has(real)) return
    followed.add(real)
    visitFolder(path)
  }

  function attempt(path: string, look: () => void): void {
    try {
      look()
    } catch (error) {
      skipped.push({ path, cause: causeOf(error) })
    }
  }

  attempt(start, () => follow(start))
  return { files, folders, skipped }
}

export class OpenTranscript {
  readonly #file: TranscriptFile
  readonly #source: Buffer | number

  constructor(file: TranscriptFile) {
    this.#file = file
    // Should a pipe have taken the file's place since it was listed, this fails instead of waiting.
    this.#source = file.bytes ?? openSync(file.path, constants.O_RDONLY | constants.O_NONBLOCK)
  }

  #read(into: Buffer, offset: number, length: number, position: number): number {
    if (typeof this.#source === 'number') return readSync(this.#source, into, offset, length, position)
    return this.#source.subarray(position, position + length).copy(into, offset)
  }

  /** A hash of both ends of the first `length` bytes, which tells a file that grew from one that was replaced. */
  fingerprint(length: number): string {
    const span = Math.min(FINGERPRINT_BYTES, length)
    const ends = Buffer.alloc(2 * span)
    this.#read(ends, 0, span, 0)
    this.#read(ends, span, span, length - span)
    return nodeCrypto().hash('sha1', ends, 'base64url')
  }

  /** Every chunk is a view of `buffer`. It stops at the size that was listed, however fast the file grows. */
  *chunks(from: number, buffer: Buffer): Generator<Buffer> {
    for (let position = from; position < this.#file.size;) {
      const wanted = Math.min(buffer.length, this.#file.size - position)
      const length = this.#read(buffer, 0, wanted, position)
      if (length === 0) return
      position += length
      yield buffer.subarray(0, length)
    }
  }

  close(): void {
    if (typeof this.#source === 'number') closeSync(this.#source)
  }
}

/** Node's decompressor stops at the end of a frame, so each frame gets one of its own. */
export async function* decompressedChunks({ path, size }: TranscriptFile): AsyncGenerator<Buffer> {
  for (let start = 0; start < size;) {
    const source = createReadStream(path, { start })
    const text = createZstdDecompress({ chunkSize: CHUNK_BYTES })
    source.on('error', (error) => text.destroy(error))
    try {
      yield* source.pipe(text)
    } finally {
      source.destroy()
    }
    if (text.bytesWritten === 0) return
    start += text.bytesWritten
  }
}

/** Passes on each line of a transcript that holds one of the needles. A file that cannot be read has none. */
export function searchTranscript(path: string, needles: string[], onLine: (line: Buffer) => void): void {
  const file = isReadable(path) && fileAt(path)
  if (!file) return
  const lines = new LineFilter(needles, onLine)
  const open = new OpenTranscript(file)
  try {
    for (const chunk of open.chunks(0, Buffer.allocUnsafe(CHUNK_BYTES))) lines.push(chunk)
  } finally {
    open.close()
  }
}
