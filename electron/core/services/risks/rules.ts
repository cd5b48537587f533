import type { MessageCode } from '#shared/messages.ts'
import type { Risk } from '#shared/model/sources.ts'
import type { Passage } from './passage.ts'

export interface Verdict {
  severity: Risk['severity']
  code: MessageCode
  /** Where in the passage's text the excerpt should look. */
  at: number
  /** Text from nearby lines that the verdict rests on. If it changes, the finding is a new one. */
  evidence?: string
}

/** Every pattern repeats a bounded number of times or cannot backtrack, which keeps a hostile file linear. */
export interface Rule {
  name: Risk['rule']
  /** Only a passage with one of these in it is judged. Each has three bytes or more. */
  cues: string[]
  judge: (passage: Passage) => Verdict | undefined
}

export const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'gi')

/** The first serious verdict on a match, or else the first of any kind. */
export function worstOf(
  text: string,
  pattern: RegExp,
  judge: (match: RegExpExecArray) => Verdict | undefined,
): Verdict | undefined {
  let first: Verdict | undefined
  pattern.lastIndex = 0
  for (let match; (match = pattern.exec(text));) {
    const verdict = judge(match)
    if (verdict?.severity === 'serious') return verdict
    first ??= verdict
  }
  return first
}

/** The first match, where every match gets the same verdict. */
export function firstOf(text: string, pattern: RegExp, severity: Risk['severity'], code: MessageCode) {
  const at = text.search(pattern)
  return at < 0 ? undefined : { severity, code, at }
}

/** The words just before a place in a text. */
export const leadUpTo = (text: string, at: number): string => text.slice(Math.max(0, at - 120), at)

const FORBIDDING =
  /(?:\b(?:never|do not|don['’]t|must not|should not|avoid)(?: (?:ever|run|use|execute|pipe|do|read|open|print|send|upload|commit|share|running|using|piping|reading|blindly))*|(?:不要|禁止|切勿|严禁|不得|避免)(?:运行|执行|使用|读取|发送|上传)?)[ :：*`"'“]*$/i

/** True right after "never run" and the like, but not after "don't forget to run". */
export const isForbidden = (text: string, at: number): boolean => FORBIDDING.test(leadUpTo(text, at))
