import { isUtf8 } from 'node:buffer'
import { closeSync, openSync, readSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { unzipSync } from 'fflate'
import { decodeText } from '#core/foundation/disk/text.ts'
import { MAX_SNAPSHOT_FILE_BYTES } from '#core/foundation/trees/tree.ts'
import { KEY_LABELS, PASSWORD_LABELS } from './names.ts'

const PIECE_BYTES = MAX_SNAPSHOT_FILE_BYTES
/** Longer than any secret, so that each lies whole in one piece. */
const OVERLAP_BYTES = 50_000
const LARGE_BYTES = 100_000

const LEGACY_ENCODINGS = ['gbk', 'big5', 'shift_jis', 'euc-jp', 'euc-kr', 'windows-1251']
const LABEL = new RegExp(`${PASSWORD_LABELS}|${KEY_LABELS}|(?:password|secret|token|key)[：＝]`, 'i')

/** Almost any bytes can be read in each legacy encoding, so a secret's label has to show which one is right. */
function labelledLegacyText(bytes: Uint8Array): string | undefined {
  if (isUtf8(bytes)) return undefined
  // Reading a large binary file in all of them is slow, and finds labels by chance.
  return LEGACY_ENCODINGS.values()
    .take(bytes.length > LARGE_BYTES && bytes.includes(0) ? 1 : Infinity)
    .map((encoding) => new TextDecoder(encoding).decode(bytes))
    .find((text) => LABEL.test(text))
}

/**
 * Without its zero bytes, UTF-16 that has no byte order mark reads as text, and so do the strings in a binary file. A
 * run of unreadable bytes becomes one character, so that a binary file does not seem full of unreadable labels.
 */
export const searchableText = (bytes: Uint8Array): string =>
  (labelledLegacyText(bytes) ?? decodeText(bytes)).replaceAll('\0', '').replaceAll(/\uFFFD{2,}/g, '\uFFFD')

/** A file in pieces that fit in memory. Nearly every file is one piece. */
export function* piecesOf(file: string, size: number): Generator<Uint8Array> {
  const descriptor = openSync(file, 'r')
  try {
    for (let at = 0; at === 0 || at + OVERLAP_BYTES < size; at += PIECE_BYTES - OVERLAP_BYTES) {
      const piece = Buffer.allocUnsafe(Math.min(PIECE_BYTES, size - at))
      yield piece.subarray(0, readSync(descriptor, piece, 0, piece.length, at))
    }
  } finally {
    closeSync(descriptor)
  }
}

/** The files in a zip or gzip archive, as far as they fit in memory. Any other file has none. */
export function packedIn(path: string, bytes: Uint8Array): [path: string, bytes: Uint8Array][] {
  let room = PIECE_BYTES
  try {
    if (bytes[0] === 0x1f && bytes[1] === 0x8b)
      return [[path.replace(/\.gz$/i, ''), gunzipSync(bytes, { maxOutputLength: room })]]
    if (bytes[0] === 0x50 && bytes[1] === 0x4b)
      return Object.entries(unzipSync(bytes, { filter: ({ originalSize }) => (room -= originalSize) >= 0 }))
  } catch {
    // It only began like an archive.
  }
  return []
}
