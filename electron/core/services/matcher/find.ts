import { existsSync } from 'node:fs'
import type { Context } from '#core/foundation/context/context.ts'
import { indexFile } from './index-file.ts'
import { refreshMatchIndex } from './refresh.ts'
import { searchSkills, type Found, type SearchOptions } from './search.ts'

/**
 * Searches by words and meaning together, or by words alone without the model. It goes by the vectors that are there:
 * to wait for the rest, call `fillVectors` first.
 */
export async function findSkills(ctx: Context, text: string, options: SearchOptions): Promise<Found[]> {
  const search = async (): Promise<Found[]> => {
    await refreshMatchIndex(ctx)
    return searchSkills(ctx, text, options)
  }
  const found = await search()
  // A search that meets damage discards the index.
  return existsSync(indexFile(ctx.paths)) ? found : search()
}
