import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse as parseYaml } from 'yaml'
import { z } from 'zod'
import { MAX_TEXT_BYTES } from '#shared/commands/declare.ts'
import { causeOf, Refusal, toFailure } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { TriggerCase } from '#shared/model/testing.ts'
import { listFolder, targetAt } from '../../disk/locate.ts'
import { clip, decodeText } from '../../disk/text.ts'
import { isOutline } from '../drafts/outline.ts'
import type { Subject } from '../subject.ts'

const FOLDERS = ['evals', 'tests']
/** A file of such a name must hold trigger cases. Any other JSON file is told by what is in it. */
const CASE_FILE =
  /^(?:triggers?(?:[-_](?:cases|evals?|queries))?\.(?:json|ya?ml)|eval[-_](?:set|queries)\.json)$/i
const LIST_OF_CASES = /^\s*\[[^]*"should_trigger"/

const prompt = z.string().trim().min(1)
const queryCase = z
  .object({ query: prompt, should_trigger: z.boolean() })
  .transform(({ query, should_trigger }) => ({ query, shouldTrigger: should_trigger }))
const promptCase = z
  .object({ prompt, expect: z.enum(['trigger', 'no-trigger']) })
  .transform((each) => ({ query: each.prompt, shouldTrigger: each.expect === 'trigger' }))

const list = z.array(z.unknown())
const underCases = z.object({ cases: list }).transform(({ cases }) => cases)
const caseList = z.union([
  list,
  underCases,
  z.object({ trigger_eval: underCases }).transform(({ trigger_eval }) => trigger_eval),
])

function parseFile(path: string, text: string): unknown {
  try {
    return /\.json$/i.test(path) ? JSON.parse(text) : parseYaml(text, { logLevel: 'error' })
  } catch (error) {
    throw new Refusal('trigger.unreadable', { path, cause: causeOf(error).replace(/:?\n[^]*/, '') })
  }
}

/** One file's cases, outlines included. Refuses at the first fault. */
export function triggerCasesIn(path: string, text: string): TriggerCase[] {
  const entries = caseList.safeParse(parseFile(path, text))
  if (!entries.success) throw new Refusal('trigger.badShape', { path })
  return entries.data.map((entry, index) => {
    const keys = Object.keys(entry ?? {})
    const parsed = (keys.includes('prompt') || keys.includes('expect') ? promptCase : queryCase).safeParse(
      entry,
    )
    if (parsed.success) return parsed.data
    const [issue] = parsed.error.issues
    const cause = [...(issue?.path ?? []), issue?.message].join(': ')
    throw new Refusal('trigger.badCase', { path, number: index + 1, cause })
  })
}

function casesAt(path: string, name: string): TriggerCase[] {
  const named = CASE_FILE.test(name)
  const stats = named || /\.json$/i.test(name) ? targetAt(path) : undefined
  if (!stats?.isFile() || stats.size > MAX_TEXT_BYTES) {
    if (named) throw new Refusal('error.notText', { path })
    return []
  }
  const text = decodeText(readFileSync(path))
  return named || LIST_OF_CASES.test(text) ? triggerCasesIn(path, text) : []
}

/** Equal for prompts that differ only in spacing or letter case. */
export const promptKey = (text: string): string =>
  text.normalize().toLowerCase().replaceAll(/\s+/g, ' ').trim()

/** A prompt counts once, however many files hold it. Outlines are counted, and are not cases. */
export function readTriggerCases(subject: Subject): {
  cases: TriggerCase[]
  problems: Message[]
  outlines: number
} {
  const cases = new Map<string, TriggerCase>()
  const problems: Message[] = []
  let outlines = 0
  for (const folder of FOLDERS) {
    for (const { name } of listFolder(join(subject.path, folder))) {
      const path = join(subject.path, folder, name)
      try {
        for (const each of casesAt(path, name)) {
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
  return { cases: [...cases.values()], problems, outlines }
}
