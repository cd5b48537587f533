import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isAvailable, type Service } from '#core/foundation/network/services.ts'
import { storeCommunityScore } from '#core/kernel/records/skill-rows.ts'
import { rescore } from '#core/services/ranking/rescore.ts'
import { publicStars, skillsFromGitHub, type GitHubSkill } from './github.ts'
import { fetchInstalls, installsOf, type Installs } from './installs.ts'

export const RETRY_MS = 60 * 60_000
export const FRESH_MS = 24 * RETRY_MS

type RepositoryRow = {
  stars: number | null
  /** When GitHub last said that it is public. */
  public_at: number | null
  stars_due: number
  /** `Installs`, as JSON pairs. */
  installs: string
  installs_due: number
}
const NEVER_ASKED: RepositoryRow = {
  stars: null,
  public_at: null,
  stars_due: 0,
  installs: '[]',
  installs_due: 0,
}

const cached = (ctx: Context, name: string): RepositoryRow =>
  ctx.db.get('SELECT * FROM sm_repositories WHERE name = ?', name) ?? NEVER_ASKED

const installsIn = (row: RepositoryRow): Installs => new Map(JSON.parse(row.installs) as [string, number][])

function store(ctx: Context, name: string, values: Partial<RepositoryRow>): void {
  const columns = Object.keys(values).map((column) => `${column} = @${column}`)
  ctx.db.write(() => {
    ctx.db.run('INSERT OR IGNORE INTO sm_repositories (name) VALUES (?)', name)
    ctx.db.run(`UPDATE sm_repositories SET ${columns.join()} WHERE name = @name`, { ...values, name })
  })
}

async function refreshRepository(
  ctx: Context,
  name: string,
  skills: GitHubSkill[],
  unreachable: Set<Service>,
): Promise<void> {
  const whenDue = async (service: Service, due: 'stars_due' | 'installs_due', work: () => Promise<void>) => {
    if (cached(ctx, name)[due] > ctx.now() || !isAvailable(ctx, service)) return
    // Written first, so that it also applies if the request fails, and other processes do not ask too.
    store(ctx, name, { [due]: ctx.now() + RETRY_MS })
    if (unreachable.has(service)) return
    try {
      await work()
      store(ctx, name, { [due]: ctx.now() + FRESH_MS })
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      if (error.said.code === 'error.webUnreachable') unreachable.add(service)
      if (error.said.code === 'error.cancelled') store(ctx, name, { [due]: 0 })
      ctx.job.throwIfCancelled()
    }
  }

  await whenDue('GitHub', 'stars_due', async () => {
    const stars = await publicStars(ctx, name)
    store(ctx, name, stars === null ? NEVER_ASKED : { stars, public_at: ctx.now() })
  })
  const { public_at: publicAt } = cached(ctx, name)
  if (publicAt === null || ctx.now() - publicAt >= FRESH_MS) return
  await whenDue('skills.sh', 'installs_due', async () => {
    const before = installsIn(cached(ctx, name))
    for await (const found of fetchInstalls(ctx, name, skills))
      store(ctx, name, { installs: JSON.stringify([...new Map([...before, ...found])]) })
  })
}

const byRepository = (ctx: Context): [string, GitHubSkill[]][] => [
  ...Map.groupBy(skillsFromGitHub(ctx), ({ repository }) => repository),
]

function outdatedScores(ctx: Context): { uid: string; score: number | null }[] {
  return byRepository(ctx).flatMap(([name, skills]) => {
    const row = cached(ctx, name)
    const installs = installsIn(row)
    return skills.flatMap((skill) => {
      const score = installsOf(skill, installs) ?? row.stars
      return score === skill.community_score ? [] : { uid: skill.uid, score }
    })
  })
}

export async function refreshCommunity(ctx: Context): Promise<{ known: number; unknown: number }> {
  // Longest overdue first, so that a rate limit cannot starve the same repositories every time.
  const repositories = byRepository(ctx)
    .map(([name, skills]) => ({ name, skills, due: cached(ctx, name).stars_due }))
    .sort((a, b) => a.due - b.due)
  const unreachable = new Set<Service>()
  for (const [index, { name, skills }] of repositories.entries()) {
    await refreshRepository(ctx, name, skills, unreachable)
    await ctx.job.step('fetching', index + 1, repositories.length)
  }

  if (outdatedScores(ctx).length > 0) {
    await ctx.lock.hold(ctx.job, async () => {
      // Read again: an origin may have changed while this waited.
      ctx.db.write(() => {
        for (const { uid, score } of outdatedScores(ctx)) storeCommunityScore(ctx.db, uid, score)
      })
      await rescore(ctx)
    })
  }
  const counts = ctx.db.get<{ known: number; unknown: number }>(
    `SELECT count(community_score) AS known, count(*) - count(community_score) AS unknown
     FROM sm_skills WHERE kind != 'builtin'`,
  )
  return counts ?? { known: 0, unknown: 0 }
}
