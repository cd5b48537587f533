import type { Dictionary } from '#core/services/dictionary/dictionary.ts'
import type { Passage } from '#core/foundation/embeddings/embedder.ts'
import { withoutExclusions } from '#core/foundation/skill-text/exclusions.ts'

/** Raise it whenever the model or the passages change, so that the stored vectors are made again. */
export const VECTORS_VERSION = 1

const MOST_CHARACTERS = 3000

/** The model knows only English. */
export const passageOf = (dictionary: Dictionary, text: string, tokens: number): Passage => ({
  text: dictionary.inEnglish(text.slice(0, MOST_CHARACTERS)),
  tokens,
})

/** Markdown without its code, addresses and marks, which would use up the tokens. */
const proseOf = (markdown: string): string =>
  markdown
    .slice(0, 20_000)
    .replaceAll(/```[^]*?(?:```|$)|\]\([^)\n]*\)|https?:\S+/g, ' ')
    .replaceAll(/[#*_`|>[\]]+|-{2,}|^ *[-\d.]+ /gm, ' ')
    .replaceAll(/\s+/g, ' ')

/** What a skill says that it is for, and how its instructions begin. */
export function passagesOf(
  dictionary: Dictionary,
  { name, description, body }: { name: string; description: string; body: string },
): Passage[] {
  const summary = `${name.replaceAll(/[-_]+/g, ' ')}: ${withoutExclusions(description)}`
  const opening = proseOf(body).trim()
  return [passageOf(dictionary, summary, 256), ...(opening ? [passageOf(dictionary, opening, 128)] : [])]
}
