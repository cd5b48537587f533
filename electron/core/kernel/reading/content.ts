// What makes two folders the same skill: their files, apart from cards and from the line endings of prose.
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { CARD_INDEX_PATH, cardAt } from '#core/foundation/skill-text/card-paths.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { identityOf, manifestOf, walkTree, type ManifestEntry } from '#core/foundation/trees/tree.ts'

export interface Content {
  method: string
  /** Empty if it has none. */
  cards: string
}

/** In a script, line endings decide whether it runs. */
const PROSE = /\.(?:md|txt)$/i
/** The last line of a SKILL.md, where it sends agents to the cards. */
const POINTER = /\n.*\[references\/LESSONS\.md\]\(references\/LESSONS\.md\).*$/

export const isAboutCards = (path: string): boolean => path === CARD_INDEX_PATH || cardAt(path) !== undefined

export function splitOffPointer(entry: string): { text: string; pointer: string } {
  const whole = entry.replaceAll('\r\n', '\n')
  let end = whole.length
  while (whole[end - 1] === '\n') end--
  const lastLine = whole.lastIndexOf('\n', end - 1)
  const pointer = POINTER.exec(whole.slice(Math.max(0, lastLine), end))?.[0] ?? ''
  end -= pointer.length
  while (whole[end - 1] === '\n') end--
  return { text: whole.slice(0, end), pointer }
}

export function contentIn(
  folder: string,
  manifest: ManifestEntry[] = manifestOf(folder, walkTree(folder)),
): Content {
  const [method, cards]: [string[], string[]] = [[], []]
  for (const entry of manifest) {
    const { path } = entry
    // Latin-1 keeps every byte apart, whatever the encoding.
    const prose =
      'hash' in entry && PROSE.test(path) ? bytesIfAny(`${folder}/${path}`)?.toString('latin1') : undefined
    if (prose !== undefined && isEntryName(path)) {
      const { text, pointer } = splitOffPointer(prose)
      method.push(path, hashOf(text))
      if (pointer) cards.push(pointer)
    } else {
      const identity = prose === undefined ? identityOf(entry) : hashOf(prose.replaceAll('\r\n', '\n'))
      ;(isAboutCards(path) ? cards : method).push(path, identity)
    }
  }
  return { method: hashOf(method.join('\0')), cards: cards.length > 0 ? hashOf(cards.join('\0')) : '' }
}

/** True if the copy is that skill, and has no card that the skill may lack. */
export const isCopyOf = (copy: Content, skill: Content): boolean =>
  copy.method === skill.method && (copy.cards === '' || copy.cards === skill.cards)
