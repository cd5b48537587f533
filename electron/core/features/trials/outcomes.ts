// Which version each use loaded. The folder that was read decides, and never the project alone.
import { join, sep } from 'node:path'
import type { LeftOut, Trial, TrialVersion } from '#shared/model/trials.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { RatingRow, TrialProjectRow, TrialRow } from '#core/foundation/db/rows.ts'
import { isInside, realPath } from '#core/foundation/disk/locate.ts'
import type { Outcome } from '#core/services/candidates/compare.ts'
import { aliasOf } from '#core/services/candidates/running.ts'
import type { EventRow } from '#core/services/usage/events.ts'
import { usesAround, usesBetween, withLoads, type Use, type UseWithLoads } from '#core/services/usage/uses.ts'

/** If both versions were used this shortly before a rating, it could be about either. */
const AMBIGUOUS_MS = 60 * 60_000

type Version = TrialVersion | 'unknown'

function versionOfLoad(load: EventRow, trial: TrialRow, projects: TrialProjectRow[]): Version | undefined {
  const path = load.real_path ?? load.path
  // Only the end of the path is compared, because the library may have moved since.
  if (path !== null)
    return path.endsWith(sep + join('trials', String(trial.id), trial.name)) ? 'candidate' : 'current'
  // The server's own record of this load has the folder.
  if (load.kind === 'mcp') return undefined
  const cwd = load.cwd === null ? undefined : realPath(load.cwd)
  if (cwd === undefined) return 'unknown'
  const site = projects.find(({ project }) => isInside(cwd, project))
  if (!site) return 'current'
  // A load that failed names no folder. It is the candidate's only if nothing else had that name there.
  const isLeftOut = (JSON.parse(site.left_out) as LeftOut[]).some(({ tool }) => tool === load.tool)
  const isCandidates = site.aliased ? load.name === aliasOf(trial) : !isLeftOut
  return load.status === 'failed' && isCandidates ? 'candidate' : 'unknown'
}

function versionOf(use: UseWithLoads, trial: TrialRow, projects: TrialProjectRow[]): Version {
  const loads = use.loads.filter(({ status }) => status === (use.loaded ? 'ok' : 'failed'))
  // A hook only guesses the folder from the skill's name, so its record does not count.
  const certain = loads.filter(
    ({ kind, transcript }) => transcript !== null || kind === 'served' || kind === 'read',
  )
  const versions = new Set(certain.flatMap((load) => versionOfLoad(load, trial, projects) ?? []))
  const [only = 'unknown'] = versions
  return versions.size === 1 ? only : 'unknown'
}

function deciderOf({ corrected, judged, loaded, good }: Use): Outcome['decidedBy'] {
  if (corrected) return 'corrected'
  if (judged) return 'agent'
  return loaded ? (good ? 'finished' : 'interrupted') : 'failed'
}

const transcriptsOf = (uses: UseWithLoads[]): string[] =>
  uses.flatMap(({ loads }) => loads.flatMap(({ transcript }) => transcript ?? []))

/** A rating decides the outcome of the latest use before it. */
export function outcomesInProjects(
  ctx: Context,
  trial: TrialRow,
  projects: TrialProjectRow[],
): { outcomes: Outcome[]; uncounted: Trial['uncounted'] } {
  const isDuring = ({ at }: { at: number }): boolean =>
    at >= trial.started_at && at <= (trial.ended_at ?? Infinity)
  const uses = withLoads(ctx, usesBetween(ctx, trial.skill_uid, trial.started_at, trial.ended_at ?? Infinity))
  // A conversation that loaded the skill before the trial still has that text in front of it.
  const older = new Set(
    transcriptsOf(
      usesAround(ctx, 'transcript', transcriptsOf(uses)).filter(
        ({ uid, at, loaded }) => uid === trial.skill_uid && loaded && at < trial.started_at,
      ),
    ),
  )
  const during = uses.map((use) => {
    const version = versionOf(use, trial, projects)
    const isMixed = version === 'candidate' && use.loads.some(({ transcript }) => older.has(transcript ?? ''))
    return { at: use.at, version: isMixed ? 'unknown' : version, good: use.good, decidedBy: deciderOf(use) }
  })

  const ratings = ctx.db
    .all<RatingRow>('SELECT * FROM sm_ratings WHERE skill_uid = ? ORDER BY at, rowid', trial.skill_uid)
    .filter(isDuring)
  let unplaced = 0
  for (const { at, good, version } of ratings) {
    const before = during.filter((use) => use.at <= at && (version === null || use.version === version))
    const latest = before.at(-1)
    const isAmbiguous = before.some((use) => use.version !== latest?.version && at - use.at < AMBIGUOUS_MS)
    if (!latest || latest.version === 'unknown' || isAmbiguous) unplaced++
    else Object.assign(latest, { good: good === 1, decidedBy: 'rating' })
  }
  const outcomes = during.flatMap(({ version, good, decidedBy }): Outcome[] =>
    version === 'unknown' ? [] : [{ version, good, decidedBy }],
  )
  return { outcomes, uncounted: { uses: during.length - outcomes.length, ratings: unplaced } }
}
