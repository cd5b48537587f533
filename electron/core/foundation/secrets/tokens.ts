import { rules } from '@secretlint/secretlint-rule-preset-recommend'
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types'
import type { Match } from './match.ts'
import { isPlaceholderToken } from './placeholders.ts'

/** These need the text around a value. We have wider rules for the same, and no comment may switch a rule off. */
const NOT_TOKENS = /-(?:aws|gcp|privatekey|basicauth|database-connection-string|filter-comments)$/

/** Vendors that secretlint leaves out, and tokens whose length is not quite the one that it expects. */
const MORE_TOKENS = new RegExp(
  [
    /\b(?:gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{40,}|hf_[A-Za-z\d]{34}|[sr]k_(?:live|test)_\w{20,}|whsec_\w{24,})/,
    /\b(?:(?:AKIA|ASIA)[A-Z\d]{16}\b|AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{50,}|xox[abprs]-\d[\w-]{15,})/,
    /\b(?:pypi-AgE[\w-]{50,}|do[opr]_v1_[\da-f]{64}|AGE-SECRET-KEY-1\w{58}|\d{8,10}:AA[\w-]{33})/,
    /\b(?:sk|xai|pplx|tvly)-(?=[\w-]{0,200}\d)(?=[\w-]{0,200}[A-Za-z\d]{16}|[\w-]{0,200}[A-Z])[\w-]{20,}/,
    /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/,
    /(?<=hooks\.slack\.com\/services\/)[\w/]{20,}|(?<=discord(?:app)?\.com\/api\/webhooks\/)[\w/-]{40,}/,
    /(?<=\/open-apis\/bot\/v2\/hook\/)[\da-f-]{36}/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
)

/** Every token is a long run of these. Only such runs are given to the rules, which makes a search fast. */
const IN_TOKEN = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[\w+/=.:-]/.test(String.fromCharCode(code))),
)
const SHORTEST_RUN = 20

/** It looks at the far end of a possible run first, and so skips most of the text. A pattern takes five times as long. */
function longRunsIn(text: string): string[] {
  const isInToken = (at: number): boolean => {
    const code = text.charCodeAt(at)
    return code < 128 && IN_TOKEN[code] === 1
  }
  const runs: string[] = []
  for (let start = 0; start + SHORTEST_RUN <= text.length;) {
    let at = start + SHORTEST_RUN - 1
    while (at >= start && isInToken(at)) at--
    if (at < start) {
      for (at = start + SHORTEST_RUN; at < text.length && isInToken(at);) at++
      // A line break as JSON writes it would glue an `n` to the token after it.
      if (text[start - 1] === '\\' && 'nrt'.includes(text.charAt(start))) start++
      if (at - start >= SHORTEST_RUN) runs.push(text.slice(start, at))
    }
    start = at + 1
  }
  return runs
}

function reportedBySecretlint(content: string): string[] {
  const found: string[] = []
  const context: SecretLintRuleContext = {
    sharedOptions: {},
    createTranslator: () => (messageId) => ({ message: '', messageId: String(messageId), data: undefined }),
    report: ({ range }) => found.push(content.slice(...range)),
    ignore: () => {},
  }
  // Secretlint's own runner is asynchronous. The rules for tokens are not, and read only the content.
  for (const rule of rules)
    if (!NOT_TOKENS.test(rule.meta.id))
      void rule.create(context, {}).file?.({ content } as SecretLintSourceCode)
  return found
}

const isRandom = (token: string): boolean => /\d/.test(token) || /(?:[a-z][A-Z].*?){4}/.test(token)

/** Values that their shape gives away, whatever they are called. */
export function tokensIn(text: string): Match[] {
  const content = longRunsIn(text).filter(isRandom).join('\n')
  if (!content) return []
  const tokens = new Set([...reportedBySecretlint(content), ...(content.match(MORE_TOKENS) ?? [])])
  return [...tokens]
    .filter((token) => isRandom(token) && !isPlaceholderToken(token))
    .flatMap((value) => offsetsOf(value, text).map((start) => ({ start, value, sure: true })))
}

export function offsetsOf(value: string, text: string): number[] {
  const places: number[] = []
  for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length)) places.push(at)
  return places
}

const PRIVATE_KEY =
  /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[^]){0,20000}-----END [A-Z\d ]{1,40}-----|(?:(?:\s|\\[nr]){1,40}[A-Za-z\d+/=]{16,}){1,400}|\r?\n[A-Za-z\d+/=]*(?=\r?\n|$))/g

/** A key with dots for its body is only the form of a key. */
export const privateKeysIn = (text: string): Match[] =>
  [...text.matchAll(PRIVATE_KEY)].map(({ 0: value, index: start }) => ({
    start,
    value,
    sure: /[A-Za-z\d+/]{32}/.test(value) || /^-----[^-]+-----\s[A-Za-z\d+/=\s]*(?:-----|$)/.test(value),
  }))
