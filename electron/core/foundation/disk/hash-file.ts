import { closeSync, openSync, readSync } from 'node:fs'
import { nodeCrypto } from '#core/foundation/base/crypto.ts'

export const sha256 = () => nodeCrypto().createHash('sha256')

const chunk = Buffer.allocUnsafeSlow(1 << 16)

/** Reads in pieces, so the file may be of any size. */
export function hashFile(file: string): string {
  const digest = sha256()
  const descriptor = openSync(file, 'r')
  try {
    for (let size; (size = readSync(descriptor, chunk)) > 0;) digest.update(chunk.subarray(0, size))
  } finally {
    closeSync(descriptor)
  }
  return digest.digest('hex')
}
