import { hash } from 'node:crypto'
import { closeSync, constants, createReadStream, openSync, readSync, realpathSync } from 'node:fs'
import { sep } from 'node:path'
import { createZstdDecompress } from 'node:zlib'
import { causeOf } from '#shared/errors.ts'
import type { ScanReport } from '#shared/model/app.ts'
import { isFolder, listFolder, targetAt } from '../disk/locate.ts'

export interface TranscriptFile {
  path: string
  size: number
  changedAt: number
}

export const CHUNK_BYTES = 256 * 1024
const SEAL_BYTES = 512
const TRANSCRIPT_NAME = /\.jsonl(?:\.zst)?$/

export const isCompressed = (path: string): boolean => path.endsWith('.zst')

/** Only regular files count, because reading a pipe or a device might never end. */
export function fileAt(path: string): TranscriptFile | undefined {
  const stats = targetAt(path)
  return stats?.isFile() ? { path, size: stats.size, changedAt: stats.ctimeMs } : undefined
}

export function findTranscripts(folders: string[], skipped: ScanReport['skipped']): TranscriptFile[] {
  const files: TranscriptFile[] = []
  const followed = new Set<string>()

  function visitFolder(folder: string): void {
    for (const entry of listFolder(folder)) {
      const path = folder + sep + entry.name
      attempt(path, () => {
        if (entry.isDirectory()) visitFolder(path)
        else if (TRANSCRIPT_NAME.test(entry.name)) {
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

  for (const folder of folders) attempt(folder, () => follow(folder))
  return files
}

export class OpenTranscript {
  readonly #file: TranscriptFile
  readonly #descriptor: number

  constructor(file: TranscriptFile) {
    this.#file = file
    // Should a pipe have taken the file's place since it was listed, this fails instead of waiting.
    this.#descriptor = openSync(file.path, constants.O_RDONLY | constants.O_NONBLOCK)
  }

  /** A hash of both ends of the first `length` bytes, which tells a file that grew from one that was replaced. */
  seal(length: number): string {
    const span = Math.min(SEAL_BYTES, length)
    const ends = Buffer.alloc(2 * span)
    readSync(this.#descriptor, ends, 0, span, 0)
    readSync(this.#descriptor, ends, span, span, length - span)
    return hash('sha1', ends, 'base64url')
  }

  /** Every chunk is a view of `buffer`. It stops at the size that was listed, however fast the file grows. */
  *chunks(from: number, buffer: Buffer): Generator<Buffer> {
    for (let position = from; position < this.#file.size;) {
      const wanted = Math.min(buffer.length, this.#file.size - position)
      const length = readSync(this.#descriptor, buffer, 0, wanted, position)
      if (length === 0) return
      position += length
      yield buffer.subarray(0, length)
    }
  }

  close(): void {
    closeSync(this.#descriptor)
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
