import { existsSync } from 'node:fs'
import type { Context } from '#core/foundation/context/context.ts'
import { vectorOf } from '#core/services/meaning/request.ts'
import { libraryVectors } from '#core/services/meaning/vectors.ts'
import { closenessTo } from './closeness.ts'
import { indexFile } from './index-file.ts'
import { refreshMatchIndex } from './refresh.ts'
import { searchSkills, type Found, type SearchOptions } from './search.ts'

/**
 * Searches by words and meaning together, or by words alone without the model. It goes by the vectors that are there:
 * to wait for the rest, call `fillVectors` first.
 */
export async function findSkills(ctx: Context, text: string, options: SearchOptions): Promise<Found[]> {
  const library = ctx.embedder.isAvailable ? libraryVectors(ctx) : undefined
  const embedding = library?.ready.size ? vectorOf(ctx, text) : undefined
  const search = async (): Promise<Found[]> => {
    await refreshMatchIndex(ctx)
    const request = await embedding
    if (!request || !library) return searchSkills(ctx, text, options)
    return searchSkills(ctx, text, {
      ...options,
      closenessIn: (index, relevance) => closenessTo(request, library, index, relevance),
    })
  }
  const found = await search()
  // A search that meets damage discards the index.
  return existsSync(indexFile(ctx.paths)) ? found : search()
}

/** Does the slow part of a first search, which is the same whatever the text. */
export async function prepareSearch(ctx: Context): Promise<object> {
  await findSkills(ctx, 'skill', { limit: 1, minConfidence: 0 })
  return {}
}
