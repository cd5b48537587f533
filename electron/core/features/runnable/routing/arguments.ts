// The arguments that stand beside a keyword. A value is taken only if it can belong to one input, and has no rival.
import { fold } from '#shared/fold.ts'
import type { Manifest, ManifestInput } from '#shared/model/runnable.ts'
import { escapePattern } from '#core/foundation/disk/patterns.ts'
import { problemWith } from '#core/kernel/manifests/inputs.ts'

const IP = /^(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)(?:\.(?!$)|$)){4}$/
const HOST_NAME = /^[a-z][a-z\d]*(?:(?:-[a-z\d]+)*-[a-z]*\d+|(?:[.-][a-z\d]+)+\.[a-z]{2,})$/i
const MACHINE = /(?:^|[_-])(?:host(?:name)?|server|machine|node|target|instance)$|主机|服务器/i
const SERVICE = /(?:^|[_-])(?:service|pod|container|cluster|vm)$/i
const ADDRESS = /(?:^|[_-])ip(?:[_-]?addr(?:ess)?)?$/i
/** What an input's name says of its values. A `weak` shape is also found by chance, so it counts only next to a keyword. */
const SHAPES = [
  { named: ADDRESS, shapes: [IP] },
  { named: MACHINE, shapes: [IP, HOST_NAME] },
  { named: /(?:^|[_-])(?:url|link)$|网址|链接/i, shapes: [/^https?:\/\/\S+$/i] },
  { named: /(?:^|[_-])e?mail$|邮箱/i, shapes: [/^[\w.+-]+@[\w-]+\.[\w.-]+$/] },
  { named: /(?:^|[_-])(?:date|day)$|日期/i, shapes: [/^\d{4}-\d\d-\d\d$/] },
  {
    named: /(?:^|[_-])(?:id|no|number|code|sku|order|ticket)$|号$/i,
    shapes: [/^(?=.*\d\d)\w[\w-]*$/],
    weak: true,
  },
]
/** Runs of ASCII, which Chinese sets apart without spaces. Punctuation at the end belongs to the sentence. */
const TOKEN = /-?[a-z\d](?:[!#-&*+\--:=?-Z_a-z~]*[a-z\d/])?/gi
/** Stands for each character of a keyword. */
export const KEYWORD_MARK = '\uFFFC'
const GAP = '[ ,，:：#的]*(?:(?:for|of|in) #?)?'

const inSnakeCase = (name: string): string => name.replaceAll(/(?<=[a-z])(?=[A-Z])/g, '_')

/** What runs on a network is named in ASCII. */
export const namesMachine = (name: string): boolean =>
  [MACHINE, SERVICE, ADDRESS].some((kind) => kind.test(inSnakeCase(name).replace(/[_-]name$/i, '')))

/** As a word of its own: `web-1` is not in `web-10`, nor in `web-1.example.com`. */
function wordPattern(word: string): RegExp {
  const [before, after] = [/^\w/.test(word) ? '(?<!\\w[.-]?)' : '', /\w$/.test(word) ? '(?![.-]?\\w)' : '']
  return new RegExp(before + escapePattern(word) + after, 'gi')
}

function candidatesFor(input: ManifestInput, text: string): { values: string[]; weak: boolean } {
  if (input.enum) {
    const words = input.enum.filter((each) => typeof each !== 'object').map(String)
    const values = words.filter((word) => word && wordPattern(word).test(text))
    return { values, weak: values.some((word) => /^(?:[a-z]{1,3}|\d+|.)$/i.test(word)) }
  }
  const tokens = text.match(TOKEN) ?? []
  if (input.type === 'integer' || input.type === 'number')
    return { values: tokens.filter((token) => /^-?\d+(?:\.\d+)?$/.test(token)), weak: true }
  if (input.type !== 'string') return { values: [], weak: true }
  const known = SHAPES.find(({ named }) => named.test(inSnakeCase(input.name)))
  const shapes = known?.shapes ?? (/\bip\b/i.test(input.description ?? '') ? [IP] : undefined)
  const fits = (token: string): boolean =>
    shapes ? shapes.some((shape) => shape.test(token)) : input.pattern !== undefined && /\d/.test(token)
  return {
    values: tokens.filter((token) => fits(token) && !problemWith(input, token)),
    weak: known?.weak ?? !shapes,
  }
}

/** The longest go first, since one may hold another. */
export const withKeywordsMarked = (text: string, keywords: string[]): string =>
  keywords
    .toSorted((a, b) => b.length - a.length)
    .reduce(
      (rest, keyword) => rest.replaceAll(wordPattern(keyword), ({ length }) => KEYWORD_MARK.repeat(length)),
      text,
    )

function isNextToKeyword(value: string, marked: string): boolean {
  const { source } = wordPattern(value)
  return new RegExp(`${KEYWORD_MARK}${GAP}${source}|${source}${GAP}${KEYWORD_MARK}`, 'i').test(marked)
}

/** By input, from a request whose keywords are marked. */
export function argumentsIn(marked: string, { inputs }: Manifest): Record<string, string> {
  const found = inputs.map((input) => ({ input, ...candidatesFor(input, marked) }))
  const isNeeded = ({ required, expected }: ManifestInput): boolean => required || expected === true
  const taken = found.flatMap(({ input, values, weak }): [string, string][] => {
    const [only, ...rivals] = new Set(values)
    if (only === undefined || rivals.length > 0 || (weak && !isNextToKeyword(only, marked))) return []
    // A bare number says nothing of which setting it is, so it goes only to an input that needs one.
    if (weak && !input.enum && !isNeeded(input)) return []
    const isClaimed = found.some(
      (other) =>
        other.input !== input &&
        (isNeeded(other.input) || !isNeeded(input)) &&
        other.values.some((value) => fold(value) === fold(only)),
    )
    return isClaimed ? [] : [[input.name, only]]
  })
  return Object.fromEntries(taken)
}
