import { message, type Message } from '#shared/messages.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { sameInterface } from '#core/kernel/manifests/interface.ts'
import type { OutputContract } from './contract.ts'

const MAX_LISTED = 8
const QUOTE_LENGTH = 120

export const listed = (items: string[]): string =>
  items.slice(0, MAX_LISTED).join(', ') + (items.length > MAX_LISTED ? ', …' : '')

/** Without layout, emphasis and punctuation, and without the amounts in sample JSON. */
const wordsOf = (text: string): string =>
  text
    .replace(/^\s*\d+\.\s/, '')
    .replaceAll(/(?<="\s{0,9}:\s{0,9})-?\d+(?:\.\d+)?/g, '0')
    .match(/[\p{L}\p{N}_%$€£¥/]+/gu)
    ?.join(' ')
    .toLowerCase() ?? ''

const wordsOfAll = (lines: string[]): string => ` ${lines.map(wordsOf).filter(Boolean).join(' ')} `

function firstLineMissing(lines: string[], from: string[]): string | undefined {
  const words = wordsOfAll(from)
  const line = lines.find((text) => wordsOf(text) && !words.includes(` ${wordsOf(text)} `))
  return line && clip(line.trim(), QUOTE_LENGTH)
}

/** Prose can change a unit or an order, which no list of fields shows. */
function changeOfWording(before: string[], after: string[]): Message[] {
  const [was, now] = [firstLineMissing(before, after), firstLineMissing(after, before)]
  if (was && now) return [message('contract.reworded', { was, now })]
  if (was) return [message('contract.lineGone', { was })]
  return now ? [message('contract.lineNew', { now })] : []
}

const goneFrom = (before: OutputContract, after: OutputContract): string[] =>
  [...before.fields.keys()].filter((name) => !after.fields.has(name))

const retyped = (before: OutputContract, after: OutputContract) =>
  [...before.fields].flatMap(([field, was]) => {
    const now = after.fields.get(field)
    return was && now && was !== now ? [{ field, was, now }] : []
  })

/** The fields that a reader of the old output can no longer rely on. */
export const brokenFields = (before: OutputContract, after: OutputContract): string[] => [
  ...goneFrom(before, after),
  ...retyped(before, after).map(({ field }) => field),
]

export function contractChanges(before: OutputContract, after: OutputContract): Message[] {
  const changes: Message[] = []
  if (before.manifest && !(after.manifest && sameInterface(before.manifest, after.manifest)))
    changes.push(message('contract.interface'))
  const [was, now] = [listed(before.formats), listed(after.formats)]
  if (was && now && was !== now) changes.push(message('contract.format', { was, now }))
  const [gone, added] = [goneFrom(before, after), goneFrom(after, before)]
  if (gone.length > 0)
    changes.push(message('contract.fieldsGone', { count: gone.length, fields: listed(gone) }))
  if (added.length > 0)
    changes.push(message('contract.fieldsNew', { count: added.length, fields: listed(added) }))
  changes.push(
    ...retyped(before, after)
      .slice(0, MAX_LISTED)
      .map((params) => message('contract.type', params)),
  )

  for (const path of new Set([...before.files.keys(), ...after.files.keys()])) {
    const [old, current] = [before, after].map(({ files }) => files.get(path)?.split('\n'))
    if (!old) changes.push(message('contract.fileNew', { path }))
    else if (!current) changes.push(message('contract.fileGone', { path }))
    else if (wordsOfAll(old) !== wordsOfAll(current)) changes.push(message('contract.fileChanged', { path }))
  }
  return changes.length > 0 ? changes : changeOfWording(before.lines, after.lines)
}
