import type { ParsedInput } from '#shared/commands/index.ts'
import { causeOf } from '#shared/errors.ts'
import type { ScanReport } from '#shared/model/app.ts'
import { uptime } from '#core/foundation/base/job.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import type { PlacementRow } from '#core/foundation/db/rows.ts'
import { recoverInterrupted } from '#core/kernel/journal/journal.ts'
import { areFoldersAsListed } from '#core/kernel/reading/found.ts'
import { looksAsRead } from '#core/kernel/reading/glance.ts'
import { pathOfPlacement } from '#core/kernel/reading/ownership.ts'
import { successions } from '#core/kernel/tools/worktrees.ts'
import { refreshUsage, refreshLibrary } from '#core/services/ranking/refresh.ts'
import { measureLists } from '#core/services/usage/measured-lists.ts'
import { noticeLeftoverCards } from '#core/features/editing/card-losses.ts'
import { settleCanaries } from '#core/features/trials/canary-settle.ts'
import { olderCopies } from './older-copies.ts'
import { reachOfQuery } from './query-reach.ts'
import { noteFirstScan } from './scanned.ts'
import { cardPathsIn, savedCardFolders } from '#core/features/targets/worktree-cards.ts'
import { followProjects } from '#core/features/targets/worktrees.ts'

/** A scan looks for lessons for this share of the time that the rest of it took. The next scan goes on from there. */
const SHARE_FOR_LEARNING = 0.3
/** On the command line somebody is waiting, and `learn` catches up by itself. */
const MOST_LEARNING_MS = 60

/** Mostly none is, and a scan loads nothing more. */
const MAY_BE_REINSTALLED = `SELECT 1 FROM sm_skills WHERE kind IN ('library', 'linked') AND (
  (kind = 'library' AND EXISTS (SELECT 1 FROM sm_sightings WHERE skill_uid = uid AND real_path != path))
  OR uid IN (SELECT skill_uid FROM sm_news WHERE event = 'changed')
  OR (@deep AND uid IN (SELECT skill_uid FROM sm_placements WHERE mode = 'copy'))
  OR (origin IS NULL AND update_state = 'available'))`

const mayHaveCardsToCarry = (ctx: Context): boolean =>
  savedCardFolders(ctx).length > 0 ||
  ctx.db
    .all<PlacementRow>("SELECT * FROM sm_placements WHERE mode = 'copy'")
    .some((copy) => cardPathsIn(pathOfPlacement(copy)).length > 0)

const countSkills = ({ db }: Context): number =>
  db.get<{ skills: number }>("SELECT count(*) AS skills FROM sm_skills WHERE kind != 'builtin'")?.skills ?? 0

/** Whether the query that comes next is about one skill, and all that it shows of that one is as it was read. */
function needsNoFolders(ctx: Context, { before, skill }: ParsedInput<'app.scan'>): boolean {
  if (before === 'log.list') {
    recoverInterrupted(ctx)
    return true
  }
  if (before === undefined || skill === undefined || reachOfQuery(before) === 'all') return false
  if (!looksAsRead(ctx, skill, 'deep')) return false
  return reachOfQuery(before) === 'files' || areFoldersAsListed(ctx)
}

/** `isWhole` is false if the folders did not have to be read. */
export async function scan(
  ctx: Context,
  input: ParsedInput<'app.scan'>,
): Promise<{ report: ScanReport; isWhole: boolean }> {
  const isWhole = !input.before || !(await ctx.lock.hold(ctx.job, async () => needsNoFolders(ctx, input)))
  // A card that an agent wrote in a copy has yet to reach its skill.
  const needsMore = reachOfQuery(input.before ?? '') === 'files and uses' || mayHaveCardsToCarry(ctx)
  const found =
    isWhole || needsMore
      ? await catchUp(ctx, input, isWhole)
      : { changedSkills: 0, transcriptsRead: 0, newUses: 0, skipped: [] }
  return { report: { skills: countSkills(ctx), ...found }, isWhole }
}

async function catchUp(
  ctx: Context,
  { quick, cards }: ParsedInput<'app.scan'>,
  isWhole: boolean,
): Promise<Omit<ScanReport, 'skills'>> {
  const isDeep = isWhole && !quick
  const startedAt = uptime()
  const report = await ctx.lock.hold(ctx.job, async () => {
    const library = isWhole
      ? await refreshLibrary(ctx, quick ? (cards ? 'cards' : 'quick') : 'deep')
      : { changedSkills: 0, skipped: [] }
    if (!quick || library.changedSkills > 0) noticeLeftoverCards(ctx)
    const usage = await refreshUsage(ctx, { quick: !isDeep })
    followProjects(ctx)
    measureLists(ctx)
    noteFirstScan(ctx)
    return { ...library, ...usage, skipped: [...library.skipped, ...usage.skipped] }
  })
  await settleCanaries(ctx, { judging: true })
  // A target that cannot be updated must not stop the list from showing.
  const skip = (error: unknown) => report.skipped.push({ path: ctx.paths.root, cause: causeOf(error) })
  if (isDeep)
    await import('#core/features/agents/told.ts').then((told) => told.forgetOldConversations(ctx)).catch(skip)
  if (successions(ctx).length > 0)
    await (await import('./follow-repositories.ts')).followRepositories(ctx).catch(skip)
  if (ctx.db.get(MAY_BE_REINSTALLED, { deep: Number(isDeep) }))
    await (await import('./follow-reinstalls.ts')).followReinstalls(ctx).catch(skip)
  if (mayHaveCardsToCarry(ctx))
    await (await import('#core/features/project-file/cards.ts')).carryCards(ctx).catch(skip)
  if (ctx.db.get('SELECT 1 FROM sm_pins'))
    await (await import('#core/features/project-file/follow.ts')).followOutsideChanges(ctx).catch(skip)
  if (olderCopies(ctx).length > 0)
    await (await import('./follow-edits.ts')).followOutsideEdits(ctx).catch(skip)
  if (!ctx.deferral && ctx.db.get('SELECT 1 FROM sm_presets WHERE follow')) {
    const { followRanking } = await import('./follow-ranking.ts')
    await followRanking(ctx).catch(skip)
  }
  // Without this, each revision would search every new skill's text for those that depend on it.
  if (isDeep)
    await import('#core/services/graph/references.ts')
      .then(({ References }) => new References(ctx).catchUp())
      .catch(skip)
  if (!quick && readSettings(ctx).readPrompts) {
    const share = (uptime() - startedAt) * SHARE_FOR_LEARNING
    const deadline = performance.now() + (ctx.via === 'cli' ? Math.min(share, MOST_LEARNING_MS) : share)
    const { learnUntil } = await import('#core/features/learning/follow-up.ts')
    await learnUntil(ctx, deadline).catch(skip)
  }
  return report
}
