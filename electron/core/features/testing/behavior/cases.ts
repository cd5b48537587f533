import { join, parse as parsePath } from 'node:path'
import type { TestOptions } from '#shared/commands/testing.ts'
import { causeOf, causeOfIssue, Refusal } from '#shared/errors.ts'
import { MAX_TEXT_BYTES, MAX_YAML_BYTES } from '#shared/limits.ts'
import { fold } from '#shared/fold.ts'
import { message, type Message } from '#shared/messages.ts'
import type { BehaviorCase, CheckScript } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import {
  entryAt,
  existingRealPath,
  isFolder,
  isInside,
  listFolder,
  targetAt,
} from '#core/foundation/disk/locate.ts'
import { readText, textIfAny } from '#core/foundation/disk/text.ts'
import { parseYamlFile } from '#core/foundation/skill-text/yaml.ts'
import { fields, parseFields } from '#core/foundation/transcripts/json.ts'
import { distinct } from '../common/plans.ts'
import { requireQuotes } from '../common/quotes.ts'
import type { Subject } from '../common/subject.ts'
import { CASE_FIELDS, caseFormat, CHECK_FIELDS, mistakeIn, plainPath } from './case-format.ts'
import { unknownField } from '../common/fields.ts'
import { requireSeen } from './seen.ts'

const EVALS = 'evals/evals.json'
const YAML_FOLDER = 'tests/behavior'
/** The fields that hold sentences or patterns, by their keys joined with dots. */
const FREE_TEXT =
  /^(?:prompt|expected_output|assertions|expectations|checks\.(?:outputMatches|files))(?:\.|$)/

/** Says why a path is not a file or folder of the skill itself. */
function faultOf(root: string, file: string): Message | undefined {
  const real = existingRealPath(join(root, file))
  const stats = real ? targetAt(real) : undefined
  if (!real || !(stats?.isFile() || stats?.isDirectory())) return message('behavior.noSuchFile', { file })
  return isInside(real, root) && real !== root ? undefined : message('behavior.linkOutside', { file })
}

/** The script is the first word that names a file of the skill. Quotes keep words together, and no shell reads them. */
function scriptOf(root: string, typed: string | string[]): CheckScript | undefined {
  const isFile = (word: string): boolean =>
    !/^(?:\/|\.\.|[a-z]:)|\0/i.test(plainPath(word)) &&
    word.length < 1000 &&
    !faultOf(root, plainPath(word)) &&
    !isFolder(join(root, plainPath(word)))
  const split = (text: string): string[] =>
    isFile(text)
      ? [text]
      : Array.from(text.matchAll(/"([^"]*)"|'([^']*)'|\S+/g), (word) => word[1] ?? word[2] ?? word[0])
  const words = typeof typed === 'string' ? split(typed) : typed
  const at = words.findIndex(isFile)
  const file = plainPath(words[at] ?? '')
  return at < 0 ? undefined : { file, command: words.with(at, file) }
}

/** Each entry is a case as written, and the id that it has if it names none. */
function entriesIn(root: string, source: string, unsaved?: string): [unknown, string][] {
  const fault = unsaved === undefined && faultOf(root, source)
  if (fault) throw Refusal.of(fault)
  const text = unsaved ?? readText(join(root, source), source === EVALS ? MAX_TEXT_BYTES : MAX_YAML_BYTES)
  if (source !== EVALS) {
    const document = parseYamlFile(text)
    requireQuotes(source, text, document, (keys) => FREE_TEXT.test(keys.join('.')))
    if (document.errors[0]) throw document.errors[0]
    return [[document.toJS(), parsePath(source).name]]
  }
  const data = JSON.parse(text) as { evals?: unknown } | null
  const list = Array.isArray(data) ? data : data?.evals
  if (!Array.isArray(list)) throw new Refusal('behavior.noList')
  // `evals.json` is also a name that people give to their trigger cases.
  const isTrigger = (entry: unknown): boolean =>
    'should_trigger' in Object(entry) && !('prompt' in Object(entry))
  return list.flatMap((entry: unknown, index) => (isTrigger(entry) ? [] : [[entry, String(index + 1)]]))
}

/** `unsavedEvals` is read in place of `evals.json`. */
export function readBehaviorCases(
  { path: root }: Pick<Subject, 'path'>,
  unsavedEvals?: string,
): {
  cases: BehaviorCase[]
  problems: Message[]
  notices: Message[]
} {
  const cases = new Map<string, BehaviorCase>()
  const problems: Message[] = []
  const notices: Message[] = []

  const add = (source: string, entry: unknown, fallbackId: string): void => {
    const path = join(root, source)
    const parsed = caseFormat.safeParse(entry)
    const unknown = Object.keys(fields(entry)).filter((field) => !CASE_FIELDS.includes(field))
    const mistakes = unknown.flatMap((field) => (mistakeIn(field) ? `${field}: ${mistakeIn(field)}` : []))
    if (!parsed.success || mistakes.length > 0) {
      const causes = [...mistakes, ...(parsed.error?.issues.map(causeOfIssue) ?? [])]
      const named = (entry as { id?: unknown } | null)?.id
      const id = typeof named === 'string' || typeof named === 'number' ? named : fallbackId
      return void problems.push(message('behavior.badCase', { path, id, cause: causes.join('; ') }))
    }
    const { prompt, expected_output, assertions, expectations, allowed_tools, max_turns, card } = parsed.data
    const { script: typed, ...checks } = parsed.data.checks ?? {}
    const script = typed && scriptOf(root, typed)
    const id = String(parsed.data.id ?? fallbackId)
    const files = [...new Set(parsed.data.files)]
    // Ids name saved files, and some disks ignore letter case.
    const twin = cases.get(fold(id))
    const cause = twin
      ? message('behavior.sameId', { file: twin.source })
      : typed && !script
        ? message('behavior.noScript', { command: [typed].flat().join(' ') })
        : files.map((file) => faultOf(root, file)).find(Boolean)
    if (cause) return void problems.push(message('behavior.badCase', { path, id, cause }))
    notices.push(...unknown.map((field) => unknownField(source, field, CASE_FIELDS, CHECK_FIELDS)))
    cases.set(fold(id), {
      id,
      source,
      prompt,
      files,
      expectedOutput: expected_output || null,
      assertions: [...new Set([...(assertions ?? []), ...(expectations ?? [])])],
      checks: { ...checks, ...(script && { script }) },
      ...(allowed_tools && { allowedTools: allowed_tools }),
      ...(max_turns && { maxTurns: max_turns }),
      ...(card && { card }),
    })
  }

  const yamlFiles = listFolder(join(root, YAML_FOLDER)).filter(
    ({ name }) => /\.ya?ml$/i.test(name) && isContent(name),
  )
  for (const source of [
    ...(unsavedEvals || entryAt(join(root, EVALS)) ? [EVALS] : []),
    ...yamlFiles.map(({ name }) => `${YAML_FOLDER}/${name}`),
  ]) {
    try {
      for (const [entry, fallbackId] of entriesIn(root, source, source === EVALS ? unsavedEvals : undefined))
        add(source, entry, fallbackId)
    } catch (error) {
      const cause = error instanceof Refusal ? error.said : causeOf(error).replace(/:?\n[^]*/, '')
      problems.push(message('behavior.badFile', { path: join(root, source), cause }))
    }
  }
  return { cases: [...cases.values()], problems, notices: distinct(notices) }
}

/** Says what to do with the outlines that `test gen` saved, if there are any. */
export function outlinesAdvice({ path: root }: Pick<Subject, 'path'>): Message | undefined {
  if (faultOf(root, EVALS)) return undefined
  const path = join(root, EVALS)
  const { outlines } = parseFields(textIfAny(path) ?? '')
  return Array.isArray(outlines) && outlines.length > 0
    ? message('behavior.onlyOutlines', { path })
    : undefined
}

/** The cases that the options pick, whether or not a person has seen them. */
export function selectCases(subject: Subject, { cases: ids, shard }: TestOptions): BehaviorCase[] {
  const { cases, problems } = readBehaviorCases(subject)
  if (problems[0]) throw Refusal.of(problems[0])
  if (cases.length === 0)
    throw Refusal.of(
      outlinesAdvice(subject) ?? message('behavior.noCases', { skill: subject.label, path: subject.path }),
    )
  const known = cases.map(({ id }) => id)
  const unknown = ids?.find((id) => !known.includes(id))
  if (unknown !== undefined)
    throw new Refusal('behavior.noSuchCase', { id: unknown, known: known.join(', ') })

  const named = cases.filter(({ id }) => ids?.includes(id) ?? true)
  if (!shard) return named
  if (shard.index > named.length)
    throw new Refusal('behavior.emptyShard', { index: shard.index, parts: shard.count, cases: named.length })
  return named.filter((_, at) => at % shard.count === shard.index - 1)
}

/** The cases to run now. */
export function chosenCases(ctx: Context, subject: Subject, options: TestOptions): BehaviorCase[] {
  const cases = selectCases(subject, options)
  requireSeen(ctx, subject, options, cases)
  return cases
}
