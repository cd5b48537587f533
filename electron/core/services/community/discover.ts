import { Refusal } from '#shared/errors.ts'
import type { Discovery } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { holdsSecret } from '#core/foundation/secrets/skill.ts'
import { originOf } from '#core/kernel/skills/origin.ts'
import { searchDirectory, slugOf, slugsOf, type Listing } from './directory.ts'
import { skillsFromGitHub } from './github.ts'

const MAX_RESULTS = 50

export async function discover(ctx: Context, { query }: { query: string }): Promise<Discovery[]> {
  if (holdsSecret(ctx, query)) throw new Refusal('secrets.inQuery')
  const { listings } = await searchDirectory(ctx, { q: query, limit: String(MAX_RESULTS) })
  const installed = Map.groupBy(skillsFromGitHub(ctx), ({ repository }) => repository)
  const fromSite = ({ source, skillId }: Listing) =>
    ctx.db
      .all<SkillRow>('SELECT * FROM sm_skills WHERE source_url = ? AND NOT missing', source)
      .find((skill) => originOf(skill)?.path === skillId)
  return listings.slice(0, MAX_RESULTS).map((listing) => {
    const skill = installed
      .get(listing.source.toLowerCase())
      ?.find((each) => slugsOf(each).includes(slugOf(listing.skillId)))
    return { ...listing, installedAs: (skill ?? fromSite(listing))?.id ?? null }
  })
}
