import { join } from 'node:path'
import { applyEdits, modify } from 'jsonc-parser'
import { z } from 'zod'
import { causeOf, Refusal } from '#shared/errors.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { requireText } from '#core/features/editing/immutable.ts'

export const TRIGGER_FILE = 'evals/trigger_cases.json'
export const BEHAVIOR_FILE = 'evals/evals.json'

const LISTS = [[], ['evals'], ['cases'], ['trigger_eval', 'cases']]
const fields = z.record(z.string(), z.unknown())

/** A JSON file of cases, as far as drafting needs to understand it. */
export interface CaseFile {
  text: string
  root: unknown
  /** The keys that lead to the list of cases. */
  listAt: string[]
  entries: Record<string, unknown>[]
}

/** Where a drafted file goes. A link could lead to SKILL.md or out of the skill, so none is followed. */
export function casePath(folder: string, file: string): string {
  if (file !== TRIGGER_FILE && file !== BEHAVIOR_FILE)
    throw new Refusal('drafts.notACaseFile', { path: file, trigger: TRIGGER_FILE, behavior: BEHAVIOR_FILE })
  const path = join(folder, file)
  const link = [join(path, '..'), path].find((each) => entryAt(each)?.isSymbolicLink())
  if (link) throw new Refusal('drafts.link', { path: link })
  return path
}

/** `null` for a file that is absent or blank, and so holds nothing to keep. */
export function caseFileText(bytes: Uint8Array | null, path: string): string | null {
  const text = bytes && withLineFeeds(requireText(bytes, path))
  return text?.trim() ? text : null
}

export function parseCaseFile(path: string, text: string): CaseFile {
  let root: unknown
  try {
    root = JSON.parse(text)
  } catch (error) {
    throw new Refusal('trigger.unreadable', { path, cause: causeOf(error) })
  }
  for (const listAt of LISTS) {
    const list = z
      .array(fields)
      .safeParse(listAt.reduce((value, key) => fields.safeParse(value).data?.[key], root))
    if (list.success) return { text, root, listAt, entries: list.data }
  }
  throw new Refusal('drafts.noList', { path })
}

/** Adds to the end of the list as an edit of the text, so that what is there keeps its spelling. */
export function withEntries({ text, listAt }: CaseFile, entries: object[]): string {
  const indent = /^[ \t]+(?=\S)/m.exec(text)?.[0] ?? '  '
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length, eol: '\n' }
  return entries.reduce<string>(
    (edited, entry) => applyEdits(edited, modify(edited, [...listAt, -1], entry, { formattingOptions })),
    text,
  )
}

interface Task {
  prompt: string
  expectedOutput: string
  assertions: string[]
  /** The slug of the card that it was made from. */
  card?: string
}

/** Adds behaviour cases in the file's own manner, numbered on from its own and from the skill's other `ids`. */
export function withTasks(file: CaseFile, tasks: Task[], ids: string[]): string {
  const { entries } = file
  const numbers = [...ids, ...entries.map(({ id }) => id)].map(Number).filter(Number.isSafeInteger)
  const lastId = Math.max(entries.length, ...numbers)
  const graded = entries.some((entry) => 'expectations' in entry) ? 'expectations' : 'assertions'
  const added = tasks.map(({ prompt, expectedOutput, assertions, card }, index) => ({
    id: lastId + 1 + index,
    prompt,
    expected_output: expectedOutput,
    files: [],
    [graded]: assertions.filter((text) => text.trim()),
    card,
  }))
  return withEntries(file, added)
}

/** Outlines go beside the cases, not among them, so that no tool that reads the file runs one. */
export function withOutlines(file: CaseFile, outlines: object[]): string {
  const root = fields.safeParse(file.root).data
  return root && !('outlines' in root) ? withEntries({ ...file, listAt: ['outlines'] }, outlines) : file.text
}
