// How people word a request, and how they word a mere mention, in English and Chinese.

const ASKING = /(?:can|could|would|will) you\b|你能不能|你能|你可以|(?:能不能|能否|能|可以)(?=帮|麻烦)/i
const OPENING = new RegExp(
  `^(?:(?:${ASKING.source}|(?:please|pls|kindly|hey|hi|ok|okay|now|just|go ahead and|i (?:want|need) you to|i['’]d like you to)\\b|请问|请你?|麻烦你?|帮我|帮忙|给我|你好|现在|马上|立即)[\\s,，!！]*)+`,
  'i',
)
const THANKS = 'please|pls|thanks|thank you|谢谢|多谢'
/** Punctuation, and what punctuation or a change of script sets apart. */
const CLOSING = new RegExp(
  `(?:[,，.。!！?？]\\s*(?:${THANKS})|(?<=\\w) ?(?:一下)?[吧啊]|(?<![./\\\\\\s])\\.+|\\s*[。!！?？])*$`,
  'i',
)
/** These may also be the end of a free-text argument, so they are dropped only if the request fails with them. */
const LAST_WORDS = new RegExp(`(?:\\s+(?:right now|now|for me)|\\s*(?:${THANKS})|一下|吧)+$`, 'i')
/** The expressions above see only this much, which keeps them quick on any text. */
const EDGE = 60

const withoutEnd = (text: string, end: RegExp): string =>
  (text.slice(0, -EDGE) + text.slice(-EDGE).replace(end, '')).trimEnd()

/** Undoes what keyboards add: doubled spaces, curly apostrophes and full-width digits. */
export const withPlainCharacters = (text: string): string =>
  text
    .replaceAll(/ {2,}/g, ' ')
    .replaceAll(/(?<=\w)’(?=\w)/g, "'")
    .replaceAll(/[０-９]|(?<=[０-９])．/g, (digit) => digit.normalize('NFKC'))

export interface Phrasing {
  /** The request without its courtesies first, and then with more of what was typed. */
  forms: string[]
  /** As typed, but for the courtesies that open it. */
  body: string
  /** It ends in a question mark, and not as "could you…?" does. */
  isQuestion: boolean
}

export function phrasingOf(typed: string): Phrasing {
  const opening = OPENING.exec(typed.slice(0, EDGE))?.[0] ?? ''
  const isPolite = ASKING.test(opening)
  const body = typed.slice(opening.length)
  // The end of a pasted document is part of it.
  const closed = body.includes('\n') ? body : withoutEnd(body, CLOSING)
  const plain = isPolite ? withoutEnd(closed, /吗$/) : closed
  return {
    forms: [
      ...new Set([
        plain,
        withoutEnd(plain, LAST_WORDS),
        body,
        opening + closed,
        typed,
        withPlainCharacters(plain),
      ]),
    ],
    body,
    isQuestion: !isPolite && /[?？]/.test(body.slice(closed.length)),
  }
}

const SIGNS = {
  negated:
    /\b(?:not|never|cannot|dont|without|avoid|no need)\b|\b[a-z]{2,6}n['’]t\b|(?<!要)不要|[先暂]不|不用|不必|不能|不许|不准|无需|禁止|(?<![分区类级识特个性告])别|勿/gi,
  wondering:
    /\b(?:should|shall|whether|if|maybe|might|(?:can|could|may|do) (?:i|we))\b|要不要|该不该|应该|是否|如果|假如|万一|也许|(?:试试|试一?下|看看)看?$/gi,
  told: /^(?:i|we|he|she|they|someone)\b|^[他她]|\b(?:had to|yesterday|ago|already|said|says|last (?:night|week|time))\b|昨天|昨晚|上次|上周|刚才|已经|不得不|[了过]$/gi,
  quoted: /["“”「」`\n]|^[>[$#']|\d\d:\d\d/g,
  question:
    /^(?:is|are|was|were|does|did|has|have)\b|\b(?:what|why|how|when|where|which|who)\b|什么|怎么|怎样|如何|为何|多少|哪|[吗呢?？]/gi,
}

export interface Sign {
  kind: keyof typeof SIGNS
  start: number
  end: number
}

/** The words that make a text a mention rather than a request, the most telling first. */
export const signsIn = (text: string): Sign[] =>
  (Object.keys(SIGNS) as Sign['kind'][]).flatMap((kind) =>
    [...text.matchAll(SIGNS[kind])].map(({ 0: words, index }) => ({
      kind,
      start: index,
      end: index + words.length,
    })),
  )
