import { isUtf8 } from 'node:buffer'
import { decodeText } from '#core/foundation/disk/text.ts'
import { packedIn, searchableText } from '#core/foundation/secrets/contents.ts'
import { isCredentialFile } from '#core/foundation/secrets/files.ts'
import { HIDDEN } from '#core/foundation/secrets/hide.ts'
import type { Mask } from '#core/foundation/secrets/mask.ts'

const VARIABLE = /^[ \t]*(?:export[ \t]+)?[A-Za-z_]\w*[ \t]*=(?=[^=\r\n])/gm

const isUtf16 = (bytes: Buffer): boolean => /^(?:fffe|feff)/.test(bytes.toString('hex', 0, 2))

/** Changes the text in a file of any encoding. As Latin-1, every byte that is not changed stays as it is. */
export function changeText(bytes: Buffer, change: (text: string) => string): Buffer {
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1'
  const before = isUtf16(bytes) ? decodeText(bytes) : bytes.toString(encoding)
  const after = change(before)
  if (after === before) return bytes
  return isUtf16(bytes) ? Buffer.from(`\uFEFF${after}`, 'utf16le') : Buffer.from(after, encoding)
}

/**
 * A file as a model or an agent may see it. Of a file such as `.env`, only the names of its variables are left. Of an
 * archive or a binary file with a secret in it, nothing is.
 */
export function shownBytes(hide: Mask['hide'], path: string, bytes: Buffer): Buffer {
  if (isCredentialFile(path)) {
    const names = decodeText(bytes).match(VARIABLE) ?? ['']
    return Buffer.from(names.map((name) => `${name}${HIDDEN}\n`).join(''))
  }
  const masked = (): Buffer => changeText(bytes, (text) => hide(text, path))
  if (isUtf16(bytes) || (isUtf8(bytes) && !bytes.includes(0))) return masked()
  const holdsSecret = ([name, inner]: [string, Uint8Array]): boolean => {
    const text = searchableText(inner)
    return isCredentialFile(name) || hide(text, name) !== text
  }
  const nothing = Buffer.from(`${HIDDEN}\n`)
  const packed = packedIn(path, bytes)
  if (packed.length > 0) return packed.some(holdsSecret) ? nothing : bytes
  if (bytes.includes(0)) return holdsSecret([path, bytes]) ? nothing : bytes
  // Read as Latin-1, a Chinese label is lost. The first search teaches the mask its value, and the second makes sure.
  hide(searchableText(bytes), path)
  const shown = masked()
  return holdsSecret([path, shown]) ? nothing : shown
}
