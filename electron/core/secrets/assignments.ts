import { isSample, syntaxNamed, syntaxOf, type Syntax } from './files.ts'
import type { Match } from './match.ts'
import { isDistinctive, isExample, isPlaceholder } from './placeholders.ts'

/** The last word of a secret's name. `token_url` and `password_file` name something else. */
const NAME_END =
  /(?:pass(?:w(?:or)?d|phrase|code)?|pwd?|secret|token|key(?:[_-](?:base|data))?|auth|credentials?|cookie|密码|口令|密钥|令牌)(?:_?\d{1,2}|[_-](?:prod|dev|live))?(?![A-Za-z\d_-])/gi
const NAME_START = /(?:[\w.-]{0,60}|(?:api|access|secret|private) )$/i
const PASSWORD = /(?:passw(?:or)?d|passphrase|passcode|(?:^|_|require|store|key|db|ssh)pass|(?:^|_)pwd|_pw)$/
const KEY =
  /(?:secret|token|(?:api|access|account|secret|private|client|app|auth|master|license|signing|encryption|subscription|service|role|admin)_?key(?:_base|_data)?|密码|口令|密钥|令牌)$/
/** Often a secret, but as often the name of one. Only a random value counts. */
const MAYBE_KEY = /(?:_key|(?:^|_)(?:auth|credentials?|cookie))$/
/** Tokens of a parser or a page, keys that are public or only identify, and the names of secrets kept elsewhere. */
const NO_SECRET =
  /(?:^|_)(?:(?:page|next|continuation|cancellation|sync|max|min|[be]os|pad|unk|sep|cls|mask|stop|start|end|design|color|doc|file|folder|node|obj|wiki|sheet|spreadsheet|base|image|parent|minute|whiteboard)_token|(?:public|publishable|site|cache|primary|foreign|sort|partition|idempotency|object|image|file|s3|row|routing|storage|project|ssh)_key|(?:existing|pull|tls)_secret|(?:first|second|last|render|multi|single|one|two)_pass)$/

const QUOTE = String.raw`(?:\\?["'\x60])`
const SPACE = String.raw`[^\S\n]{0,40}`
const sticky = (source: string): RegExp => new RegExp(source, 'iy')

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at
  return pattern.exec(text)
}

/** What may stand between a name and its value. `takesBare` says how to read a value without quotes after it. */
const SIGNS: { sign: RegExp; takesBare?: Syntax }[] = [
  // A default: `${PASSWORD:-…}`, `getenv("PASSWORD", "…")`, `env.PASSWORD || "…"`.
  { sign: sticky(String.raw`:-(?=[^\s}]{1,200}\})`), takesBare: 'settings' },
  { sign: sticky(String.raw`${QUOTE}?[\])]?${SPACE}(?:\|\||\?\?|or)${SPACE}(?=${QUOTE})`) },
  {
    sign: sticky(
      String.raw`(?<=(?:env|environ\.get|define|put|setProperty|setdefault)\(["'][\w.-]{1,80})["'],${SPACE}(?=["'])`,
    ),
  },
  // A name and a value side by side, as in Kubernetes, .NET and property lists.
  {
    sign: sticky(
      String.raw`(?<=(?:name|key)${QUOTE}?\s?[:=]\s?${QUOTE}?[\w.:-]{1,80})${QUOTE}?,?\s{1,80}${QUOTE}?value${QUOTE}?\s?[:=]\s?`,
    ),
    takesBare: 'settings',
  },
  { sign: sticky(String.raw`(?<=(?:name|key)":"[\w.:-]{1,80})","value":`) },
  { sign: sticky(String.raw`</(?:key|name)>\s{0,80}<(?:string|value)>`), takesBare: 'settings' },
  {
    sign: sticky(
      String.raw`(?<=(?:<|(?:name|key)=")[\w.:-]{1,80})"?(?: [^<>\n]{0,100})?>\s{0,80}(?:<!\[CDATA\[)?(?=[^<>\n]{1,500}(?:\]\]>)?\s{0,80}</)`,
    ),
    takesBare: 'settings',
  },
  { sign: sticky(String.raw`: [|>][-+]?\r?\n +`), takesBare: 'settings' },
  // With a type, as in `password: str = "…"`.
  { sign: sticky(String.raw`:? ?[\w&[\]]{3,20} = (?=["'])`) },
  {
    sign: sticky(
      String.raw`${QUOTE}?\]?(?:\*\*)?${SPACE}(?::=|=>|<-|\?=|=(?!=)|:(?!:)|[：是为])(?:\*\* )?${SPACE}(?:\r?\n\s{1,40}(?=["'][^"'\n]*["'][,;]?\r?\n))?`,
    ),
  },
  {
    sign: sticky(
      String.raw`(?<=\b(?:ENV|setx?|set -g?x|setenv) \w{1,80}|(?:^|\n)requirepass|login \S{1,80}\s{1,9}password) +`,
    ),
    takesBare: 'settings',
  },
  { sign: sticky(String.raw`(?<=set\w{1,40})\((?=["'])|(?<=(?:WITH|LOGIN|ENCRYPTED) PASSWORD) (?=')`) },
  {
    sign: sticky(
      String.raw`(?<=\s--?[\w-]{3,40}) +(?!-)|(?<=(?<![a-z])(?:password|secret|token|key)) (?:is|was) |(?<=密码|口令) `,
    ),
    takesBare: 'prose',
  },
]
const QUOTED =
  /(?:[rbu@]|)(?:\\"((?:(?!\\").){1,4000})\\"|"{3}(.{1,4000}?)"{3}|"((?:[^"\\\n]|\\.){1,4000})"|'((?:[^'\n]|''){1,4000})'|`([^`\n]{1,4000})`)/dy
const BARE = /(?:(?!\\[nr"]|<\/|\]\]>)[^\s"'`\u3000-\u9fff\uff00-\uffef]){1,1000}/y
const REST_OF_LINE = /[^\n\r"'`#;<]{1,200}(?=\r?\n|$| #)/y

type Role = 'password' | 'key' | 'maybe'

function roleOf(name: string, isVariable: boolean): Role | undefined {
  const words = name
    .replaceAll(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replaceAll(/[ .-]/g, '_')
    .replace(/(?:_?\d+|_(?:prod|dev|live))$/, '')
  if (NO_SECRET.test(words)) return undefined
  // In capitals and by itself, it is more often a verdict or a shell's folder.
  if (name === 'PASS' || name === 'PWD') return 'key'
  if (PASSWORD.test(words)) return 'password'
  if (KEY.test(words) || (isVariable && words.endsWith('_key'))) return 'key'
  return MAYBE_KEY.test(words) ? 'maybe' : undefined
}

/** The syntax at each place of a text, asked for in order. A fenced block has its own. */
function syntaxReader(text: string, path: string): (at: number) => Syntax {
  const own = syntaxOf(path)
  if (own !== 'prose') return () => own
  const fences = text.matchAll(/^[ \t>]{0,12}(?:```|~~~)[`~]{0,9} ?(\w*)/gm)
  let [next, open] = [fences.next().value, undefined as string | undefined]
  return (at) => {
    for (; next && next.index < at; next = fences.next().value)
      open = next[1] || (open === undefined ? '' : undefined)
    return syntaxNamed(open?.toLowerCase() ?? '')
  }
}

interface Written {
  start: number
  value: string
  isQuoted: boolean
}

function valueAt(text: string, at: number, { inUrl = false, toLineEnd = false }): Written | undefined {
  const quoted = matchAt(QUOTED, text, at)?.indices?.slice(1).find(Boolean)
  if (quoted) return { start: quoted[0], value: text.slice(...quoted), isQuoted: true }
  const line = toLineEnd ? matchAt(REST_OF_LINE, text, at)?.[0].trim() : undefined
  const word = line && /^[a-z]+(?: [a-z]+)+$/.test(line) ? line : matchAt(BARE, text, at)?.[0]
  const value = word?.replace(inUrl ? /[&;].*/ : /;\w+=.*/, '').replace(/[.,;:)\]}|\\]{1,9}$/, '')
  return value ? { start: at, value: word?.includes('..') ? word : value, isQuoted: false } : undefined
}

const looksRandom = (value: string): boolean =>
  value.length >= 8 && isDistinctive(value) && /\d[A-Za-z]|[A-Za-z]\d\d|[A-Z].*\d|\d.*[A-Z]/.test(value)
const isLongAndRandom = (value: string): boolean =>
  /^[!-~]{20,}$/.test(value) && (value.match(/[a-z][A-Z]/g)?.length ?? 0) > value.length / 6
const isExpression = (value: string): boolean =>
  /^[\w.$]+(?:[([<]|\?\.)|^[[{(|>&*]|^[a-z_]+\.[a-z_.]+$/i.test(value)
const SENTENCE_WORD = /pass|secret|token|key|\b(?:the|a|of|is|to|for|from|in|or)\b/i
/** A label or a message, as in a file of translations. */
const isSentence = (value: string): boolean =>
  /^\P{ASCII}+$|\p{Script=Han}/u.test(value) ||
  value.split(' ').length > 7 ||
  (/^\D* \D*$/.test(value) && (/^[A-Z][a-z]* |^ |[.:?! ]$/.test(value) || SENTENCE_WORD.test(value)))

/** A value, and all that tells whether it is a secret. */
interface Assignment extends Written {
  role: Role
  /** It stands where nothing but a value can, so even a plain word is one. */
  isLiteral: boolean
  /** It is in a file of settings or code that is in use, not in a sample, a test or a page about one. */
  isReal: boolean
  /** The text just before the name, and what stands between the name and the value. */
  before: string
  sign: string
}

/** True for a secret, false for what may be one, and `undefined` for what is not. */
function judge({ value, role, isQuoted, isLiteral, isReal, before, sign }: Assignment): boolean | undefined {
  if (value.length < 4 || isPlaceholder(value) || isSentence(value)) return undefined
  const isRandom = looksRandom(value) || isLongAndRandom(value)
  const isInUse = isReal && isLiteral
  if (!isQuoted && isExpression(value) && !(isInUse && isRandom)) return undefined
  if (role === 'maybe') return isRandom && /[A-Za-z\d+/]{16}/.test(value) ? !isExample(value) : undefined
  if (role === 'password') {
    if (isInUse) return true
    if (isDistinctive(value)) return !isExample(value)
    // A tutorial uses one word for the service, the user and the password.
    if (isLiteral) return !isExample(value) && !before.includes(value)
    return sign === '=' ? false : undefined
  }
  if (isRandom) return !isExample(value)
  if (/^[\d.]{1,15}$|\s/.test(value)) return undefined
  if (isInUse && value.length >= 8) return !isExample(value)
  return isDistinctive(value) ? false : undefined
}

const LINE_END = /["'`]?[^\S\n]{0,9}(?:\n|$)/y

/** What is assigned to the name that ends with `ending`, at `index`, if it is the name of a secret. */
function assignmentAt(text: string, index: number, ending: string, syntax: Syntax) {
  const end = index + ending.length
  const hit = SIGNS.find(({ sign }) => matchAt(sign, text, end))
  if (!hit) return undefined
  const sign = text.slice(end, hit.sign.lastIndex)
  const before = text.slice(Math.max(0, index - 80), index).replaceAll(/\\[nrt]/g, '  ')
  const start = NAME_START.exec(before)?.[0] ?? ''
  const lead = before.slice(0, before.length - start.length)
  const isVariable = /^[A-Z\d_]+$/.test(start + ending) && sign === '='
  const role = roleOf(start + ending, isVariable)
  // In `ok ? 'pass' : 'fail'`, nothing is assigned.
  if (!role || /\? ["']$/.test(lead)) return undefined

  const inUrl = /[?&;]$/.test(lead) && sign === '='
  const startsLine = /(?:^|\n)[ \t*-]*["']?$/.test(lead)
  const toLineEnd = syntax === 'settings' && startsLine && role === 'password' && sign !== '='
  const written = valueAt(text, end + sign.length, { inUrl, toLineEnd })
  if (!written) return undefined
  const found = { ...written, role, before, sign }
  const isAloneOnLine = startsLine && !!matchAt(LINE_END, text, written.start + written.value.length)

  if (written.isQuoted) {
    // In prose, backticks hold the names of variables as often as values.
    const isInSentence = syntax === 'prose' && (text[written.start - 1] === '`' || hit.takesBare === 'prose')
    return { ...found, isLiteral: !isInSentence || isAloneOnLine }
  }
  if (hit.takesBare) return { ...found, isLiteral: hit.takesBare === 'settings' }
  if (syntax === 'prose') return { ...found, isLiteral: inUrl || isVariable || isAloneOnLine }
  if (syntax === 'settings')
    return { ...found, isLiteral: startsLine || sign === '=' || /(?:\{ ?|\w: \S+, )$/.test(lead) }
  // In code, a word without quotes is a variable, unless it is inside a string or a comment.
  const startsString = /["']$/.test(lead) && !/^["']/.test(sign)
  const isText =
    inUrl ||
    startsString ||
    /(?:^|\s)(?:#|\/\/)[^\n]*$/.test(lead) ||
    (isVariable && looksRandom(written.value))
  return isText ? { ...found, isLiteral: false } : undefined
}

/** Values that are assigned to a name such as `password` or `API_KEY`. */
export function assignedIn(text: string, path: string): Match[] {
  const found: Match[] = []
  const syntaxAt = syntaxReader(text, path)
  const isReal = syntaxOf(path) !== 'prose' && !isSample(path)
  let done = 0
  for (const { 0: ending, index } of text.matchAll(NAME_END)) {
    const assignment = index >= done && assignmentAt(text, index, ending, syntaxAt(index))
    if (!assignment) continue
    const { start, value } = assignment
    const sure = judge({ ...assignment, isReal })
    if (sure !== undefined) found.push({ start, value, sure })
    // Searching inside every long value again would take time with the square of its length.
    if (sure !== undefined || value.length > 100) done = start + value.length
  }
  return found
}
