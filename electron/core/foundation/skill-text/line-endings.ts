import { diffArrays } from 'diff'
import { decodeText, endsLinesWithReturns, hasUtf8Mark } from '#core/foundation/disk/text.ts'

export const withLineFeeds = (text: string): string =>
  text.replace(/^\uFEFF/, '').replaceAll(endsLinesWithReturns(text) ? '\r' : '\r\n', '\n')

const linesOf = (text: string): string[] => text.split(/(?<=\n)/)

/** Gives unchanged lines the endings that they had, and new lines the file's usual one. */
function restoreEndings(original: string, edited: string): string {
  if (endsLinesWithReturns(original)) return edited.replaceAll('\n', '\r')
  const crlf = original.split('\r\n').length - 1
  const total = original.split('\n').length - 1
  if (crlf === 0) return edited
  const asUsual = (text: string): string => (crlf * 2 >= total ? text.replaceAll('\n', '\r\n') : text)
  const parts =
    crlf < total && diffArrays(linesOf(withLineFeeds(original)), linesOf(edited), { maxEditLength: 2000 })
  if (!parts) return asUsual(edited)

  const originalLines = linesOf(original)
  let position = 0
  return parts
    .map(({ added, removed, value }) => {
      if (added) return asUsual(value.join(''))
      position += value.length
      return removed ? '' : originalLines.slice(position - value.length, position).join('')
    })
    .join('')
}

/** Encodes text that has plain line feeds with the line endings and byte order mark of the file that it replaces. */
export function encodeLike(original: Uint8Array | null, edited: string): Buffer {
  if (!original) return Buffer.from(edited)
  const text = decodeText(original)
  if (withLineFeeds(text) === edited) return Buffer.from(original)
  return Buffer.from((hasUtf8Mark(original) ? '\uFEFF' : '') + restoreEndings(text, edited))
}
