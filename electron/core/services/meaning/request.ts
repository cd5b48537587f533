import type { Context } from '#core/foundation/context/context.ts'
import { spelledOut } from '#core/services/dictionary/abbreviations.ts'
import { Dictionary } from '#core/services/dictionary/dictionary.ts'
import { passageOf } from './passages.ts'
import { toVector, type Vector } from './vectors.ts'

/** A longer request has enough words to be found by. */
const TOKENS = 128

/** What a text in English or Chinese means, or `undefined` without a working model. It loads the model. */
export async function vectorOf(ctx: Context, text: string): Promise<Vector | undefined> {
  if (!ctx.embedder.isAvailable) return undefined
  const values = await ctx.embedder.embed(passageOf(new Dictionary(ctx.programs), spelledOut(text), TOKENS))
  return values && toVector(values)
}
