// Whether a handler's answer is a success.
import type { Manifest, Values } from '#shared/model/runnable.ts'
import { isValues } from '#core/kernel/manifests/inputs.ts'

const SUCCESS =
  /^(?:success(?:ful)?|succeeded|ok(?:ay)?|done|completed?|finished|pass(?:ed)?|true|0|2\d\d|成功|已?完成)$/i
const FAILURE = /^(?:fail(?:ed|ure)?|error|失败)$/i
const REFUSAL = /^(?:rejected|已?拒绝)$/i
const WAITING = /^(?:pending|待(?:确认|审批))$/i
const NO = /^(?:false|no|0|null)$/i

const says = (words: RegExp, value: unknown): boolean =>
  (typeof value !== 'object' || value === null) && words.test(String(value).trim())

/** An order's `[pending, shipped, completed]` is data. `[ok, denied]` and `[done, failed]` are verdicts. */
function isStatusData(declared: unknown): boolean {
  if (!isValues(declared) || !Array.isArray(declared.enum)) return false
  const lists = (words: RegExp): boolean => (declared.enum as unknown[]).some((each) => says(words, each))
  return !lists(/^(?:success|ok)$/i) && !(lists(SUCCESS) && lists(FAILURE))
}

const holdsSomething = (value: unknown): boolean =>
  typeof value === 'object' && value ? Object.keys(value).length > 0 : Boolean(value) && !says(NO, value)

function isAgainstSuccess(key: string, value: unknown, declared: Values): boolean {
  switch (key.toLowerCase()) {
    case 'status':
      // A list or a mapping, such as the status of each server, is no verdict.
      return !(typeof value === 'object' && value) && !isStatusData(declared[key]) && !says(SUCCESS, value)
    case 'ok':
    case 'success':
    case 'succeeded':
      // A number here is a count, as in `{"succeeded": 0, "skipped": 2}`.
      return typeof value !== 'number' && says(NO, value)
    case 'failed':
    case 'iserror':
      return value === true
    case 'error':
      return holdsSomething(value)
    case 'errors':
      return !(key in declared) && Array.isArray(value) && value.length > 0
    default:
      return false
  }
}

/** The field of the answer that keeps it from being a success, if there is one. */
export function objectionIn({ outputs }: Manifest, output: unknown): [string, unknown] | undefined {
  const declared = isValues(outputs.properties) ? outputs.properties : {}
  return isValues(output)
    ? Object.entries(output).find(([key, value]) => isAgainstSuccess(key, value, declared))
    : undefined
}

/** A verdict that is neither a success nor a fault of the skill. Only an executor class has `pending` in its contract. */
export function neutralVerdictIn(manifest: Manifest, output: unknown): 'rejected' | 'pending' | undefined {
  const field = isValues(output) && Object.entries(output).find(([key]) => key.toLowerCase() === 'status')
  if (!field || !objectionIn(manifest, Object.fromEntries([field]))) return undefined
  if (says(REFUSAL, field[1])) return 'rejected'
  return manifest.executor.isClass && says(WAITING, field[1]) ? 'pending' : undefined
}

/** After `pending` or an unknown word, the handler's own message may not say that anything went wrong. */
export const isPlainFailure = ([key, value]: [string, unknown]): boolean =>
  key.toLowerCase() !== 'status' || says(FAILURE, value)
