// Which version answers a call.
import { join } from 'node:path'
import type { Manifest, Values } from '#shared/model/runnable.ts'
import {
  FEWEST_TRIAL_USES,
  TRIAL_VERSIONS,
  type CanaryVerdict,
  type TrialVersion,
} from '#shared/model/trials.ts'
import { chanceOfErrors, type Count } from '#core/foundation/base/statistics.ts'
import type { LightContext } from '#core/foundation/context/context.ts'
import type { CanaryRow, Flag, TrialRow } from '#core/foundation/db/rows.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { checkInputs } from '#core/kernel/manifests/inputs.ts'
import type { StoredRunnable } from '#core/kernel/manifests/stored.ts'
import { compare, type Outcome } from './compare.ts'

/** The calls that say something about the code, as SQL. */
export const RAN = "status IN ('success', 'failed')"

export const HOUR_MS = 3_600_000

/** A canary is checked after every call, so stopping it early needs a far stricter threshold than the usual 5%. */
const EARLY_CHANCE = 0.001
const EARLY_ERRORS = 3
const NOTICEABLE_MS = 500
/** Judging reads every call, so after this many it runs only after the candidate's calls. */
const FIRST_CALLS = 100
/** Its multiples spread evenly and never repeat, so the share is right early on, whatever pattern the calls have. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2

export interface CanaryRelease {
  tag: string
  treeHash: string
  manifest: Manifest
}

export interface Version {
  folder: string
  manifest: Manifest
  trial: number | null
  side: TrialVersion | null
}

export type CanaryTrial = TrialRow & CanaryRow

export const CANARIES = 'SELECT * FROM sm_canaries JOIN sm_trials ON id = trial'

export const servingCanary = ({ db }: LightContext, { uid }: { uid: string }): CanaryTrial | undefined =>
  db.get(`${CANARIES} WHERE serves AND skill_uid = ?`, uid)

export const releaseOf = (canary: CanaryRow, side: TrialVersion): CanaryRelease =>
  JSON.parse(canary[side]) as CanaryRelease

export const snapshotFolder = (
  paths: Paths,
  { id, name }: Pick<TrialRow, 'id' | 'name'>,
  side: TrialVersion,
): string => join(paths.state, 'trials', String(id), side, name)

/** The snapshots that may still get a call. */
export const foldersInService = (paths: Paths, canary: CanaryTrial): string[] =>
  TRIAL_VERSIONS.filter((side) => side === 'current' || canary.state === 'running').map((side) =>
    snapshotFolder(paths, canary, side),
  )

export function outcomesOfCalls({ db }: LightContext, canary: CanaryTrial): Outcome[] {
  return db
    .all<{ side: TrialVersion; status: string; degraded: Flag }>(
      `SELECT side, status, degraded FROM sm_calls WHERE trial = ? AND at < ? AND ${RAN}`,
      canary.id,
      canary.ends_at,
    )
    .map(({ side, status, degraded }) => ({
      version: side,
      good: status === 'success' && !degraded,
      decidedBy: degraded ? 'fallback' : 'handler',
    }))
}

/**
 * Each version's median time, if the candidate is plainly slower: three quarters of its calls took twice as long as
 * three quarters of the old version's, and half a second more.
 */
export function slowdownOf(
  { db }: LightContext,
  canary: CanaryTrial,
): Record<TrialVersion, number> | undefined {
  const timesOf = (side: TrialVersion): number[] =>
    db
      .all<{ milliseconds: number }>(
        `SELECT milliseconds FROM sm_calls WHERE trial = ? AND side = ? AND at < ? AND ${RAN} ORDER BY 1`,
        canary.id,
        side,
        canary.ends_at,
      )
      .map(({ milliseconds }) => milliseconds)
  const at = (times: number[], share: number): number =>
    Math.round(times[Math.floor(times.length * share)] ?? 0)
  const [candidate, current] = [timesOf('candidate'), timesOf('current')]
  if (Math.min(candidate.length, current.length) < FEWEST_TRIAL_USES) return undefined
  const usual = at(current, 0.75)
  return at(candidate, 0.25) > Math.max(2 * usual, usual + NOTICEABLE_MS)
    ? { candidate: at(candidate, 0.5), current: at(current, 0.5) }
    : undefined
}

function verdictNow(ctx: LightContext, canary: CanaryTrial): CanaryVerdict | null {
  const comparison = compare(outcomesOfCalls(ctx, canary))
  const countOf = (side: TrialVersion): Count => {
    const { uses, good } = comparison[side]
    return { calls: uses, errors: uses - good }
  }
  const [candidate, current] = [countOf('candidate'), countOf('current')]
  const mayStop = candidate.errors >= EARLY_ERRORS && current.calls >= FEWEST_TRIAL_USES
  if (mayStop && chanceOfErrors(candidate, current) < EARLY_CHANCE) return 'worse'
  if (ctx.now() < canary.ends_at) return null
  const { conclusion } = comparison
  if (conclusion === 'worse' || conclusion === 'too-few') return conclusion
  // A version that fails less may be slower because it now does the work.
  return conclusion !== 'better' && slowdownOf(ctx, canary) ? 'worse' : 'passed'
}

/** Stores the verdict once there is one. From then on the candidate gets no share. */
export function judge(ctx: LightContext, canary: CanaryTrial): CanaryVerdict | null {
  if (canary.verdict !== null || canary.state !== 'running') return canary.verdict
  const verdict = verdictNow(ctx, canary)
  if (verdict)
    ctx.db.run('UPDATE sm_canaries SET verdict = ? WHERE trial = ? AND verdict IS NULL', verdict, canary.id)
  return verdict
}

/** Counted in the database, so that the share holds across processes and for calls made at once. */
function pickByShare({ db }: LightContext, canary: CanaryTrial): TrialVersion {
  const { dealt = 0 } =
    db.get<{ dealt: number }>(
      'UPDATE sm_canaries SET dealt = dealt + 1 WHERE trial = ? RETURNING dealt',
      canary.id,
    ) ?? {}
  return ((dealt * GOLDEN_RATIO) % 1) * 100 < canary.percent ? 'candidate' : 'current'
}

interface Request {
  /** As the caller gave it. */
  input?: Values | undefined
  /** Of the pending call that this one confirms. */
  requestId?: string | undefined
}

function sideFor(ctx: LightContext, canary: CanaryTrial, { input, requestId }: Request): TrialVersion {
  const isOver = ctx.now() >= canary.ends_at
  const verdict = isOver ? judge(ctx, canary) : canary.verdict
  if (canary.state !== 'running' || verdict === 'worse') return 'current'

  const manifestOf = (side: TrialVersion): Manifest => releaseOf(canary, side).manifest
  const shown =
    requestId !== undefined &&
    ctx.db.get<{ version: string }>('SELECT version FROM sm_calls WHERE request_id = ?', requestId)
  if (shown) return shown.version === manifestOf('candidate').version ? 'candidate' : 'current'

  const fitting = TRIAL_VERSIONS.filter((side) => !input || 'input' in checkInputs(manifestOf(side), input))
  // Input that fits neither goes to the version that callers are shown, so that the error names its inputs.
  if (fitting.length < TRIAL_VERSIONS.length) return fitting[0] ?? (verdict ? 'current' : 'candidate')
  return isOver ? 'current' : pickByShare(ctx, canary)
}

/** Ask once for each call, with its `input` and any `requestId`. Trust is then checked on the folder that this gives. */
export function versionFor(ctx: LightContext, runnable: StoredRunnable, request: Request = {}): Version {
  const canary = servingCanary(ctx, runnable)
  if (!canary) return { folder: runnable.path, manifest: runnable.manifest, trial: null, side: null }
  const side = sideFor(ctx, canary, request)
  const { manifest } = releaseOf(canary, side)
  const folder = snapshotFolder(ctx.paths, canary, side)
  return canary.state === 'running'
    ? { folder, manifest, trial: canary.id, side }
    : { folder, manifest, trial: null, side: null }
}

/** Call it once the call is in the log. */
export function afterCall(ctx: LightContext, runnable: StoredRunnable, version: Version): void {
  const canary = version.trial !== null && servingCanary(ctx, runnable)
  if (canary && (version.side === 'candidate' || canary.dealt <= FIRST_CALLS)) judge(ctx, canary)
}

export const addCanary = (
  draft: Draft,
  canary: Omit<CanaryRow, 'serves' | 'dealt' | 'verdict' | 'acted'>,
): void => draft.put('sm_canaries', { ...canary, serves: 1, dealt: 0, verdict: null, acted: 0 })

/** From now on, calls run the skill's live folder. */
export const markNotServing = (draft: Draft, canary: Pick<CanaryRow, 'trial'>): void =>
  draft.update('sm_canaries', canary, { serves: 0 })

/** Records that it was withdrawn for doing worse. If a person undoes that, it is not withdrawn again. */
export function markActedOn({ db }: LightContext, canary: Pick<CanaryRow, 'trial'>): void {
  db.run('UPDATE sm_canaries SET acted = 1 WHERE trial = ?', canary.trial)
}
