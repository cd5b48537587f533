import { basename, join, relative, sep } from 'node:path'
import { outline, type OutlineLine } from '#shared/markdown.ts'
import { message } from '#shared/messages.ts'
import { SKILL_RULES } from '#core/foundation/clients/skill-rules.ts'
import { isInside, isReadable, targetAt } from '#core/foundation/disk/locate.ts'
import { decodeText, editableText } from '#core/foundation/disk/text.ts'
import { isCardPath } from '#core/foundation/skill-text/card-paths.ts'
import { parseCard } from '#core/foundation/skill-text/card-text.ts'
import { readEntryBytes } from '#core/foundation/skill-text/document.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { argumentFaults } from './arguments.ts'
import { entryFaults } from './entry.ts'
import type { Folders } from './folders.ts'
import { checkReferences, type References } from './references.ts'
import { fault, type Fault } from './rules.ts'
import { entryOf, type LintSubject } from './targets.ts'

/** A Markdown file of a skill, checked. */
interface Page extends References {
  path: string
  lines: OutlineLine[]
}

// Their links and notes belong to the document that will be made from them.
const SAMPLE = /(?:^|\/)(?:assets|examples?|evals|tests)\/|template/i

const inSkill = (root: string, path: string): string => relative(root, path).split(sep).join('/')

export function isInstructions(root: string, path: string): boolean {
  if (!/\.md$/i.test(path) || !isInside(path, root)) return false
  const name = inSkill(root, path)
  return isCardPath(name) || !SAMPLE.test(name)
}

function cardFaults(text: string): Fault[] {
  const card = parseCard(text)
  return (['title', 'solution'] as const)
    .filter((field) => !card[field])
    .map((field) =>
      fault('card-incomplete', 1, 'lint.cardIncomplete', { part: message(`lint.card.${field}`) }),
    )
}

/** `bytes` need not be on the disk yet. `null` stands for an oversized file. */
export function checkPage(
  subject: LintSubject,
  path: string,
  bytes: Uint8Array | null,
  folders: Folders,
): Page {
  const root = subject.path
  const text = bytes ? withLineFeeds(decodeText(bytes)) : ''
  const lines = outline(text)
  const page = { path, lines, ...checkReferences(root, path, lines, folders) }
  if (bytes && page.edits.length > 0 && editableText(bytes) === null)
    for (const each of page.faults) each.fixable = false
  if (path === entryOf(subject))
    page.faults.unshift(...entryFaults({ bytes, text, subject }), ...argumentFaults(lines))
  else if (!bytes) page.faults.push(fault('length', 1, 'lint.tooLargeToRead'))
  else if (isCardPath(inSkill(root, path))) page.faults.push(...cardFaults(text))
  return page
}

function layoutFaults({ path, entryFile }: LintSubject, folders: Folders): Fault[] {
  const faults = folders
    .skillsBelow(path)
    .map((nested) => fault('nested-skill', 1, 'lint.nestedSkill', { path: inSkill(path, nested) }))
  if (folders.list(path).some((child) => child.name === entryFile && child.isSymbolicLink()))
    for (const { client, skipsLinkedEntry } of SKILL_RULES)
      if (skipsLinkedEntry) faults.push(fault('linked-entry', 1, 'lint.linkedEntry', { client }))
  return faults
}

/** What an agent would read: SKILL.md, the cards, and the Markdown files of the skill that those lead to. */
export function* readPages(subject: LintSubject, folders: Folders, entryBytes?: Uint8Array): Generator<Page> {
  const root = subject.path
  const entry = entryOf(subject)
  const cards = folders
    .list(join(root, 'references'))
    .filter(({ name }) => isCardPath(`references/${name}`))
    .map(({ name }) => join(root, 'references', name))
  const paths = new Set([entry, ...cards])
  for (const path of paths) {
    const stats = targetAt(path)
    if (!stats?.isFile()) continue
    if (!isReadable(path)) {
      yield { path, lines: [], faults: [fault('unreadable', 1, 'lint.unreadable')], edits: [], found: [] }
      continue
    }
    const bytes = (path === entry && entryBytes) || readEntryBytes(path, stats.size)
    const page = checkPage(subject, path, bytes, folders)
    if (path === entry) page.faults.push(...layoutFaults(subject, folders))
    // A skill inside this one has a root of its own, and is linted when it is named.
    for (const found of page.found)
      if (isInstructions(root, found) && !isEntryName(basename(found))) paths.add(found)
    yield page
  }
}
