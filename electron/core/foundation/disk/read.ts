// Hooks load this, so its errors carry a code, as the system's do, and `toFailure` words them.
import { closeSync, constants, fstatSync, openSync, readFileSync, readSync } from 'node:fs'
import { MAX_TEXT_BYTES } from '#shared/limits.ts'
import { targetAt } from './locate.ts'

const notAFile = (path: string): Error =>
  Object.assign(new Error(`${path} is not a plain file.`), { code: 'NOT_A_FILE', path })

const tooLarge = (path: string, limit: number): Error =>
  Object.assign(new Error(`${path} is larger than ${limit / 1e6} MB.`), { code: 'TOO_LARGE', path, limit })

/** The one way to read a whole file that is not ours. A pipe or a device might never end, so it is refused. */
export function readBytes(path: string, limit = MAX_TEXT_BYTES): Buffer {
  // Without the flag, even opening a named pipe waits for a writer.
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK)
  try {
    const stats = fstatSync(descriptor)
    if (!stats.isFile()) throw notAFile(path)
    if (stats.size > limit) throw tooLarge(path, limit)
    return readFileSync(descriptor)
  } finally {
    closeSync(descriptor)
  }
}

/** For a file that we can do without: `undefined` where `readBytes` would find nothing, or refuse. */
export function bytesIfAny(path: string, limit = MAX_TEXT_BYTES): Buffer | undefined {
  const stats = targetAt(path)
  return stats?.isFile() && stats.size <= limit ? readBytes(path, limit) : undefined
}

/** All that comes through a descriptor that the caller handed us, such as the standard input. */
export function readStream(descriptor: number, name: string): Buffer {
  const bytes = Buffer.allocUnsafe(MAX_TEXT_BYTES + 1)
  let length = 0
  for (let size; (size = readSync(descriptor, bytes, length, bytes.length - length, null)) > 0;) {
    length += size
    if (length > MAX_TEXT_BYTES) throw tooLarge(name, MAX_TEXT_BYTES)
  }
  return bytes.subarray(0, length)
}
