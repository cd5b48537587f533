import type { Context } from '#core/foundation/context/context.ts'
import { searchDirectory, slugOf, slugsOf } from './directory.ts'
import type { GitHubSkill } from './github.ts'

/** One repository's install counts, by slug. */
export type Installs = Map<string, number>

const LIMIT = 100
/** The size of the documented reply. One that is as long may have been cut short. */
const FULL_PAGE = 20
const MAX_FOLLOW_UPS = 10

export const installsOf = (skill: GitHubSkill, installs: Installs): number | undefined =>
  slugsOf(skill)
    .map((slug) => installs.get(slug))
    .find((count) => count !== undefined)

/** Yields all that is known after each reply, so that a later failure loses nothing. The repository must be public. */
export async function* fetchInstalls(
  ctx: Context,
  repository: string,
  skills: GitHubSkill[],
): AsyncGenerator<Installs> {
  const [owner = '', name = ''] = repository.split('/')
  const found: Installs = new Map()
  const search = async (q: string): Promise<number> => {
    const { listings, rows } = await searchDirectory(ctx, { q, owner, limit: String(LIMIT) })
    for (const { source, skillId, installs } of listings)
      if (source.toLowerCase() === repository && installs !== null) found.set(slugOf(skillId), installs)
    return rows
  }

  const rows = await search(name.length > 1 ? name : repository)
  yield found
  if (found.size > 0 && rows < FULL_PAGE) return

  let followUps = 0
  for (const skill of skills) {
    // By its folder in the repository: the name that it has here may be the user's own.
    if (!skill.folder || skill.folder.length < 2 || installsOf(skill, found) !== undefined) continue
    if (++followUps > MAX_FOLLOW_UPS) return
    await search(skill.folder)
    yield found
  }
}
