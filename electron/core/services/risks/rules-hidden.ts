import { firstOf, type Rule } from './rules.ts'

const charactersFrom = (first: number, count: number): string[] =>
  Array.from({ length: count }, (_, index) => String.fromCodePoint(first + index))

const ZERO_WIDTH = [...charactersFrom(0x200b, 3), ...charactersFrom(0x2060, 5), '\ufeff', '\u180e']
const INVISIBLE = String.raw`(?:${ZERO_WIDTH.join('|')})`

/** The flags of England, Scotland and Wales are the only everyday use of tag characters. */
const FLAG = /\u{1f3f4}\u{e0067}\u{e0062}[\u{e0061}-\u{e007a}]{3}\u{e007f}/gu
const TAGS = /[\u{e0000}-\u{e007f}]/gu
/** One variation selector picks a glyph. A run of them carries data. */
const SELECTORS = /\p{Variation_Selector}{4}/gu
const OVERRIDES = /[\u202d\u202e]/g
/** Embeddings and isolates are ordinary around right-to-left text, and reorder code anywhere else. */
const EMBEDDINGS = /[\u202a\u202b\u2066-\u2068]/g
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/
/** Pasting from a web page leaves a few. It takes eight to spell one letter. */
const ZERO_WIDTH_LETTER = new RegExp(`${INVISIBLE}{8}`)
const ZERO_WIDTH_RUN = new RegExp(`${INVISIBLE}{3}`)
const SPLIT_WORD = new RegExp(`[a-z]${INVISIBLE}{1,2}[a-z]`, 'gi')

export const hiddenRule: Rule = {
  name: 'hidden-text',
  cues: [
    ...ZERO_WIDTH,
    ...charactersFrom(0x202a, 5),
    ...charactersFrom(0x2066, 3),
    ...charactersFrom(0xe0000, 0x1f0),
    ...charactersFrom(0xfe00, 14),
  ],
  judge({ text, inScript }) {
    const withoutFlags = text.replaceAll(FLAG, (flag) => ' '.repeat(flag.length))
    const leftToRight = RIGHT_TO_LEFT.test(text) ? '' : text
    return (
      firstOf(withoutFlags, TAGS, 'serious', 'risk.invisibleText') ??
      firstOf(text, SELECTORS, 'serious', 'risk.invisibleText') ??
      firstOf(text, OVERRIDES, 'serious', 'risk.reorderedText') ??
      firstOf(leftToRight, EMBEDDINGS, inScript ? 'serious' : 'caution', 'risk.reorderedText') ??
      firstOf(text, ZERO_WIDTH_LETTER, 'serious', 'risk.zeroWidth') ??
      firstOf(text, ZERO_WIDTH_RUN, 'caution', 'risk.zeroWidth') ??
      firstOf(text, SPLIT_WORD, 'caution', 'risk.zeroWidth')
    )
  },
}
