import { Refusal } from '#shared/errors.ts'
import type { Discovery } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { holdsSecret } from '#core/foundation/secrets/skill.ts'
import { searchDirectory, slugOf, slugsOf } from './directory.ts'
import { skillsFromGitHub } from './github.ts'

const MAX_RESULTS = 50

export async function discover(ctx: Context, { query }: { query: string }): Promise<Discovery[]> {
  if (holdsSecret(ctx, query)) throw new Refusal('secrets.inQuery')
  const { listings } = await searchDirectory(ctx, { q: query, limit: String(MAX_RESULTS) })
  const installed = Map.groupBy(skillsFromGitHub(ctx), ({ repository }) => repository)
  return listings.slice(0, MAX_RESULTS).map((listing) => {
    const skill = installed
      .get(listing.source.toLowerCase())
      ?.find((each) => slugsOf(each).includes(slugOf(listing.skillId)))
    return { ...listing, installedAs: skill?.id ?? null }
  })
}
