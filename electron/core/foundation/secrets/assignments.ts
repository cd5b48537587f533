import { isSample, syntaxOf, syntaxReader, type Syntax } from './files.ts'
import { isStrong, judge, looksRandom, type Written } from './judge.ts'
import type { Match } from './match.ts'
import { NAME_END, NAME_START, PASSWORD_LABELS, roleOf } from './names.ts'
import { isExample, isPlaceholder } from './placeholders.ts'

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
  // A variable of Terraform.
  { sign: sticky(String.raw`(?<=variable "[\w-]{1,80})" \{[^{}]{0,400}?\bdefault${SPACE}= (?=")`) },
  // YAML's blocks, anchors and tags, and a value on the next line.
  { sign: sticky(String.raw`: (?:[|>][-+]?\r?\n +|&[\w-]{1,40} |!!str )`), takesBare: 'settings' },
  { sign: sticky(String.raw`"? ?:\r?\n +(?=[^\s:]{4,200}\s{0,9}(?:[}\n]|$))`), takesBare: 'prose' },
  // With a type, as in `password: str = "…"`.
  {
    sign: sticky(
      String.raw`(?::? ?[\w&[\]]{2,20}(?: \| \w{1,9})?)? = (?:\(\s{0,40}|String::from\()?(?=["'])`,
    ),
  },
  {
    sign: sticky(
      String.raw`${QUOTE}?\]?(?:\*\*)?${SPACE}(?::=|=>|<-|\?=|=(?!=)|:(?!:)|[：＝是为為は는은])(?:\*\* )?${SPACE}(?:\r?\n\s{1,40}(?=["'][^"'\n]*["'][,;]?\r?\n))?`,
    ),
  },
  {
    sign: sticky(
      String.raw`(?<=\b(?:ENV|setx?|set -g?x|setenv) \w{1,80}|(?:^|\n) {0,9}(?:requirepass|auth_pass|\w[\w.]{0,60}\.password|(?:store|key)Password)|#define \w{1,80}|login \S{1,80}\s{1,9}password) +`,
    ),
    takesBare: 'settings',
  },
  { sign: sticky(String.raw`(?<=set\w{1,40})\((?=["'])|(?<=(?:WITH|LOGIN|ENCRYPTED) PASSWORD) (?=')`) },
  {
    sign: sticky(
      String.raw`(?<=\s--?[\w-]{3,40}) +(?!-)|(?<=(?<![a-z])(?:password|secret|token|key)) (?:is|was) |(?<=${PASSWORD_LABELS}) `,
    ),
    takesBare: 'prose',
  },
]
const QUOTED =
  /[rbuf@$]?(?:'{3}(.{1,4000}?)'{3}|\\"((?:(?!\\").){1,4000})\\"|"{3}(.{1,4000}?)"{3}|"((?:[^"\\\n]|\\.){1,4000})"|'((?:[^'\n]|''){1,4000})'|`([^`\n]{1,4000})`)/dy
const BARE = /(?:(?!\\[nr"]|<\/|\]\]>)[^\s"'`\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]){1,1000}/y
const REST_OF_LINE = /[^\n\r"'`#;<]{1,200}(?=\r?\n|$| #)/y

function valueAt(text: string, at: number, { inUrl = false, toLineEnd = false }): Written | undefined {
  const quoted = matchAt(QUOTED, text, at)?.indices?.slice(1).find(Boolean)
  if (quoted) return { start: quoted[0], value: text.slice(...quoted), isQuoted: true }
  const line = toLineEnd ? matchAt(REST_OF_LINE, text, at)?.[0].trim() : undefined
  const word = line && /^[a-z]+(?: [a-z]+)+$/.test(line) ? line : matchAt(BARE, text, at)?.[0]
  const value = word?.replace(inUrl ? /[&;].*/ : /;\w+=.*/, '').replace(/[.,;:)\]}|\\]{1,9}$/, '')
  return value ? { start: at, value: word?.includes('..') ? word : value, isQuoted: false } : undefined
}

const LINE_END = /["'`]?[^\S\n]{0,9}(?:\n|$)/y

/** What is assigned to the name that ends with `ending`, at `index`, if it is the name of a secret. */
function assignmentAt(text: string, index: number, ending: string, syntaxAt: (at: number) => Syntax) {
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

  const syntax = syntaxAt(index)
  const inUrl = /[?&;]$/.test(lead) && sign === '='
  const startsLine = /(?:^|\n)[ \t*-]*["']?$/.test(lead)
  const toLineEnd = syntax === 'settings' && startsLine && role === 'password' && sign !== '='
  const written = valueAt(text, end + sign.length, { inUrl, toLineEnd })
  // `pass` is also a verdict, and then has a message.
  if (!written || (start + ending === 'pass' && written.value.includes(' '))) return undefined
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
  const isInDsn = sign === '=' && /\w=[\w.-]+ $/.test(lead)
  const startsString = /["']$/.test(lead) && !/^["']/.test(sign)
  const isText =
    inUrl ||
    isInDsn ||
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
    const assignment = index >= done && assignmentAt(text, index, ending, syntaxAt)
    if (!assignment) continue
    const { start, value } = assignment
    const sure = judge({ ...assignment, isReal })
    if (sure !== undefined) found.push({ start, value, sure })
    // Searching inside every long value again would take time with the square of its length.
    if (sure !== undefined || value.length > 100) done = start + value.length
  }
  return found
}

const SOON_AFTER_PASSWORD =
  /(?<![A-Za-z])(?:passwords?|passphrase|pwd)(?![A-Za-z\d_])(?=((?:[^\n]{0,40})[^\s]{0,100}))/dgi
const WORD = /(?<![^\s"'`*|=([])[\w!@#$%^&+-][\w!@#$%^&*+-]{6,98}[\w!@#$%^&+-](?=[.,;]?(?:[\s"'`*|)\]]|$))/g

/** A strong password a few words after the word itself, as in a sentence, a table or a list of arguments. */
export function mentionedIn(text: string, path: string): Match[] {
  const syntaxAt = syntaxReader(text, path)
  return [...text.matchAll(SOON_AFTER_PASSWORD)].flatMap(({ 1: after = '', indices }) => {
    const from = indices?.[1]?.[0] ?? 0
    const word = after.matchAll(WORD).find(([value]) => isStrong(value) && !isPlaceholder(value))
    if (!word || (syntaxAt(from) === 'code' && !/["']/.test(after[word.index - 1] ?? ''))) return []
    return { start: from + word.index, value: word[0], sure: !isExample(word[0]) }
  })
}

const UNREADABLE_LABEL = /\uFFFD{2}\P{ASCII}*(?:["'*]{0,2} ?[:=]\s{0,40}| {0,9})/gu

/** A label in another encoding, such as 密码 in GBK, is lost when read as UTF-8. Any such label may be a password's. */
export function afterUnreadableLabels(text: string): Match[] {
  return [...text.matchAll(UNREADABLE_LABEL)].flatMap(({ 0: label, index }) => {
    const written = valueAt(text, index + label.length, {})
    const asPassword = { role: 'password', isLiteral: true, isReal: true, before: '', sign: '=' } as const
    if (!written || !judge({ ...written, ...asPassword })) return []
    return { start: written.start, value: written.value, sure: false, isGuess: true }
  })
}
