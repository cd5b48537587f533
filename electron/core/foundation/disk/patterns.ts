import { runInNewContext } from 'node:vm'
import { Refusal } from '#shared/errors.ts'
import { errorCode } from './locate.ts'

const LIMIT_MS = 5000

/** JavaScript's syntax, with the leading `(?i)` that Python and Go write for flags. */
export function compilePattern(pattern: string): RegExp {
  const [prefix = '', flags = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? []
  return new RegExp(pattern.slice(prefix.length), flags)
}

/** A stranger's pattern can backtrack for years, and only the VM's watchdog can interrupt a match. */
export function withTimeLimit<Result>(check: string, work: () => Result, limitMs = LIMIT_MS): Result {
  try {
    return runInNewContext('work()', { work }, { timeout: limitMs }) as Result
  } catch (error) {
    if (errorCode(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error
    throw new Refusal('behavior.slowCheck', { check, seconds: limitMs / 1000 })
  }
}

/** A pattern that matches exactly this text. */
export const escapePattern = (text: string): string => text.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&')
