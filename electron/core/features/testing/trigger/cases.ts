import { join } from 'node:path'
import { z } from 'zod'
import { causeOf, Refusal, toFailure } from '#shared/errors.ts'
import { MAX_TEXT_BYTES, MAX_YAML_BYTES } from '#shared/limits.ts'
import { message, type Message } from '#shared/messages.ts'
import type { TriggerCase } from '#shared/model/testing.ts'
import { listFolder, targetAt } from '#core/foundation/disk/locate.ts'
import { clip, readText, textIfAny } from '#core/foundation/disk/text.ts'
import { parseYamlFile } from '#core/foundation/skill-text/yaml.ts'
import { unknownField } from '../common/fields.ts'
import { isOutline } from '../common/outline.ts'
import { distinct } from '../common/plans.ts'
import { requireQuotes } from '../common/quotes.ts'
import type { Subject } from '../common/subject.ts'

const FOLDERS = ['evals', 'tests']
/** A file of such a name must hold trigger cases. Any other JSON file is told by what is in it. */
const CASE_FILE =
  /^(?:triggers?(?:[-_](?:cases|evals?|queries))?\.(?:json|ya?ml)|eval[-_](?:set|queries)\.json)$/i
const LIST_OF_CASES = /^\s*\[[^]*"should_trigger"/

const SHOULD = /^(?:(?:should)?trigger(?:s|ed)?|should|yes|true)$/
const SHOULD_NOT = /^(?:(?:no|not|non|dont|donot|shouldnot|shouldnt)trigger(?:s|ed)?|shouldnot|no|false)$/

/** An `id` only labels a case. */
const FIELDS = ['query', 'prompt', 'should_trigger', 'expect', 'id']

const fields = z.record(z.string(), z.unknown())
const list = z.array(z.unknown())
const underCases = z.object({ cases: list }).transform(({ cases }) => cases)
const caseList = z.union([
  list,
  underCases,
  z.object({ trigger_eval: z.union([list, underCases]) }).transform(({ trigger_eval }) => trigger_eval),
])

/** Every value is text, so that a prompt such as 404 stays as it was typed. */
function parseYaml(path: string, text: string): unknown {
  const document = parseYamlFile(text, { schema: 'failsafe' })
  requireQuotes(path, text, document, (keys) => keys.at(-1) === 'prompt' || keys.at(-1) === 'query')
  if (document.errors[0]) throw document.errors[0]
  return document.toJS()
}

function parseFile(path: string, text: string): unknown {
  try {
    return /\.json$/i.test(path) ? JSON.parse(text) : parseYaml(path, text.replaceAll(/\r\n?/g, '\n'))
  } catch (error) {
    if (error instanceof Refusal) throw error
    throw new Refusal('trigger.unreadable', { path, cause: causeOf(error).replace(/:?\n[^]*/, '') })
  }
}

/** `undefined` for anything that does not plainly say yes or no. */
function expectationOf(value: unknown): boolean | undefined {
  if (typeof value !== 'string') return typeof value === 'boolean' ? value : undefined
  const word = value.toLowerCase().replaceAll(/[\s_'’\p{Pd}]/gu, '')
  return SHOULD.test(word) || (SHOULD_NOT.test(word) ? false : undefined)
}

/** One file's cases, outlines included. Refuses at the first fault, and adds unknown fields to `notices`. */
export function triggerCasesIn(path: string, text: string, notices: Message[] = []): TriggerCase[] {
  const entries = caseList.safeParse(parseFile(path, text))
  if (!entries.success) throw new Refusal('trigger.badShape', { path })
  return entries.data.map((entry, index) => {
    const given = fields.safeParse(entry).data ?? {}
    const { prompt, query = prompt, expect, should_trigger } = given
    for (const field of Object.keys(given))
      if (!FIELDS.includes(field)) notices.push(unknownField(path, field, FIELDS, []))
    const where = { path, number: index + 1 }
    if (typeof query !== 'string' || !query.trim()) throw new Refusal('trigger.noPrompt', where)
    const said = [expect, should_trigger].filter((value) => value !== undefined).map(expectationOf)
    const [shouldTrigger] = said
    if (shouldTrigger === undefined || said.some((each) => each !== shouldTrigger))
      throw new Refusal('trigger.noExpectation', { ...where, query: clip(query.trim(), 80) })
    return { query: query.trim(), shouldTrigger }
  })
}

function casesAt(path: string, name: string, notices: Message[]): TriggerCase[] {
  const named = CASE_FILE.test(name)
  const isJson = /\.json$/i.test(name)
  if (named && !targetAt(path)) throw new Refusal('error.notAFile', { path })
  if (named) return triggerCasesIn(path, readText(path, isJson ? MAX_TEXT_BYTES : MAX_YAML_BYTES), notices)
  const text = (isJson && textIfAny(path)) || ''
  return LIST_OF_CASES.test(text) ? triggerCasesIn(path, text, notices) : []
}

/** Equal for prompts that differ only in spacing or letter case. */
export const promptKey = (text: string): string =>
  text.normalize().toLowerCase().replaceAll(/\s+/g, ' ').trim()

/** A prompt counts once, however many files hold it. Outlines are counted, and are not cases. */
export function readTriggerCases(subject: Pick<Subject, 'path'>): {
  cases: TriggerCase[]
  problems: Message[]
  notices: Message[]
  outlines: number
} {
  const cases = new Map<string, TriggerCase>()
  const problems: Message[] = []
  const notices: Message[] = []
  let outlines = 0
  for (const folder of FOLDERS) {
    for (const { name } of listFolder(join(subject.path, folder))) {
      const path = join(subject.path, folder, name)
      try {
        for (const each of casesAt(path, name, notices)) {
          const known = cases.get(promptKey(each.query))
          if (isOutline(each.query)) outlines++
          else if (!known) cases.set(promptKey(each.query), each)
          else if (known.shouldTrigger !== each.shouldTrigger)
            problems.push(message('trigger.contradiction', { path, query: clip(each.query, 80) }))
        }
      } catch (error) {
        problems.push(toFailure(error).said)
      }
    }
  }
  return { cases: [...cases.values()], problems, notices: distinct(notices), outlines }
}
