import type { Context } from '../context.ts'
import { secretHider } from './held.ts'

const HIDDEN = '[hidden]'

const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----/g
const TOKENS = [
  /\b(?:gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{40,}|glpat-[\w-]{20,}|npm_[A-Za-z\d]{36}|hf_[A-Za-z\d]{34})/g,
  /\b(?:(?:AKIA|ASIA)[A-Z\d]{16}\b|AIza[\w-]{35}|xox[abprs]-\d[\w-]{15,}|[sr]k_live_\w{20,})/g,
  /\bsk-(?=[\w-]{0,200}\d)(?=[\w-]{0,200}[A-Z])[\w-]{30,}/g,
]
const URL_PASSWORD = /:\/\/[^\s/:@]{1,100}:(?=[^\s/@]{0,200}\d)[^\s/@$<{]{8,200}@(?!localhost|127\.)/g
const PLACEHOLDER = /example|x{6}|your|passw/i

/** The line of the first private key, token or password in a URL. */
export function secretLineIn(text: string): number | undefined {
  const found = [PRIVATE_KEY, ...TOKENS, URL_PASSWORD].flatMap(
    (pattern) => text.matchAll(pattern).find(([match]) => !PLACEHOLDER.test(match))?.index ?? [],
  )
  return found.length > 0 ? text.slice(0, Math.min(...found)).split('\n').length : undefined
}

/** A value with a digit in it, and not a variable, a path or a placeholder that stands for one. */
const VALUE = String.raw`(?![$<{[/~])(?=[\w+/=.!@#%^*~-]{0,200}\d)[\w+/=.!@#%^*~-]{5,}[\w=!@#%^*]`
const NAMED = String.raw`(?:passw(?:or)?d|(?<![a-z])pwd|_pass|secret|token|(?:api|access|account|secret|private)[ _-]?key(?:_base)?|密码|口令|密钥|令牌)`

/** Hiding a word costs less than holding back a file, so these go further than `secretLineIn`. */
export const TO_HIDE = [
  new RegExp(String.raw`${PRIVATE_KEY.source}(?:[^]*?-----END [A-Z ]+-----|(?:\s+[A-Za-z\d+/=]{16,})+)`, 'g'),
  ...TOKENS,
  /\bsk-(?=[\w-]{0,200}\d)[\w-]{20,}|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+/g,
  /(?<=:\/\/[^\s/:@]{0,100}:)[^\s/@$<{]{1,200}(?=@)/g,
  /(?<=hooks\.slack\.com\/services\/)[\w/]+/g,
  new RegExp(String.raw`(?<=\bBearer |Authorization: (?:Basic|Token) |--(?:password|token) )${VALUE}`, 'gi'),
  // Where programs take a password on their command line, and a variable such as OPENAI_KEY.
  new RegExp(
    String.raw`(?<=(?:\b(?:mysql\w{0,9} .{0,200}?(?<= )-p|sshpass -p ?|redis-cli .{0,200}?(?<= )-a |curl .{0,200}?(?<= )(?:-u|--user) ["']?[\w.@-]{1,100}:)|[A-Z]_KEY=)["']?)${VALUE}`,
    'g',
  ),
  /\b[sr]k_test_\w{20,}/g,
  /(?<=(?:passw(?:or)?d|secret)=(["']))(?![$<{[/~])[^"'\n]{4,200}(?=\1)/gi,
  new RegExp(
    String.raw`(?<=${NAMED}["']?(?:[^\S\n]{0,9}[=:：是为][^\S\n]{0,9}| is | was )["'\x60]?)${VALUE}`,
    'gi',
  ),
  /(?<=(?:passw(?:or)?d|secret)=["']?)(?![$<{[/~])[^\s"'`&;,]{4,}/gi,
]

/** Takes out what looks like a secret, and the keys that this process itself holds. */
export function withoutSecrets({ env, keys }: Pick<Context, 'env' | 'keys'>, text: string): string {
  return TO_HIDE.reduce((left, pattern) => left.replaceAll(pattern, HIDDEN), secretHider(env, keys)(text))
}
