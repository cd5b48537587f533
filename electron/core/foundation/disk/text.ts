import { isUtf8 } from 'node:buffer'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { bytesIfAny, readBytes } from './read.ts'

/** Reads bytes as a browser does: UTF-8, unless a byte order mark says otherwise. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes)

export const readText = (path: string, limit?: number): string => decodeText(readBytes(path, limit))

/** `undefined` for a file that is absent, too large or not a plain one. */
export function textIfAny(path: string, limit?: number): string | undefined {
  const bytes = bytesIfAny(path, limit)
  return bytes && decodeText(bytes)
}

/** The text, or `null` for bytes that would not survive being edited as text and written back. */
export function editableText(bytes: Uint8Array): string | null {
  const text = decodeText(bytes)
  return text.includes('\0') || (text.includes('\uFFFD') && !isUtf8(bytes)) ? null : text
}

export const hasUtf8Mark = (bytes: Uint8Array): boolean =>
  bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf

/** In a text that has line feeds, a lone carriage return does not end a line. */
export const endsLinesWithReturns = (text: string): boolean => !text.includes('\n') && text.includes('\r')

/** The start of a text, without half a character at its end. */
export const clip = (text: string, length: number): string => text.slice(0, length).replace(/\p{Cs}$/u, '')

/** The same, with an ellipsis if anything was left out. */
export const abridge = (text: string, length: number): string =>
  text.length > length ? `${clip(text, length)}…` : text

/** The first few items, separated by commas, with an ellipsis if there are more. */
export const shortList = (items: string[], most: number): string =>
  [...items.slice(0, most), ...(items.length > most ? ['…'] : [])].join(', ')
