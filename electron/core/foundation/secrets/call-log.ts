import { leavesOf } from '#shared/json.ts'
import type { Manifest } from '#shared/model/runnable.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { spellingsOf } from './held.ts'
import { HIDDEN, withoutSecrets } from './hide.ts'

const LONGEST_DETAIL = 300

/** Anything shorter is found by chance inside other words. */
const SHORTEST_MATCH = 4

const WORD = /[\p{L}\p{N}]+/gu

/** Any declared variable may be a secret, whatever its name. */
export function withoutOwnSecrets(
  { env, keys = {} }: Pick<Context, 'env'> & Partial<Pick<Context, 'keys'>>,
  { executor }: Manifest,
  text: string,
): string {
  const values = executor.env.map((name) => env[name] ?? '').filter(({ length }) => length >= SHORTEST_MATCH)
  return withoutSecrets({ env, keys }, text, { known: values.flatMap(spellingsOf) })
}

/** An error may quote its input cut short, escaped or in another case, so every word of the input is hidden. */
export function withoutValues(text: string, input: unknown): string {
  const given = leavesOf(input).map(String).join('\n').toLowerCase()
  const words = [...new Set(given.match(WORD))]
  const isGiven = (word: string): boolean =>
    (word.length >= SHORTEST_MATCH && given.includes(word)) ||
    words.some((each) => word === each || (word.includes(each) && /.{4}|\P{ASCII}|\d\d/u.test(each)))
  return clip(text, LONGEST_DETAIL).replaceAll(WORD, (word) =>
    word !== 'hidden' && isGiven(word.toLowerCase()) ? HIDDEN : word,
  )
}
