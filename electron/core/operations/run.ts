import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { ChangeOptions } from '#shared/commands/declare.ts'
import { ignoreFullDisk, Refusal } from '#shared/errors.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import type { Context } from '../context.ts'
import { rescanFound } from '../library/found.ts'
import { guardSharedLibrary, rememberUploadConsent } from '../library/guest.ts'
import { guardOriginalHome } from '../library/original-home.ts'
import { rememberPath, storeReading, type Reading } from '../library/reading.ts'
import { skillByUid } from '../library/skills.ts'
import { rescanLibrary } from '../library/rescan.ts'
import { rescore } from '../ranking/rescore.ts'
import { Job } from '../job.ts'
import type { SkillRecord, TrialRow } from '../storage/rows.ts'
import { keepTrail } from '../storage/trail.ts'
import { Draft } from './draft.ts'
import { beginOperation, clearStaging, finishOperation, reverseOperation } from './journal.ts'
import { applyBatch, inBatches } from './steps.ts'
import { followTrials } from '../trials/follow.ts'
import { candidateFolder } from '../trials/running.ts'
import { readTranscripts } from '../usage/ingest.ts'

/** Reads the touched skills where the row changes will leave them. */
async function readTouched(draft: Draft): Promise<Reading[]> {
  if (draft.touched.size === 0) return []
  const { readSkill } = await import('../library/read-skill.ts')
  const { ctx } = draft
  const changes = Map.groupBy(
    draft.rows.filter(({ table }) => table === 'sm_skills'),
    ({ key }) => key.uid,
  )
  const readings: Reading[] = []
  for (const uid of draft.touched) {
    let record: SkillRecord | undefined = skillByUid(ctx, uid)
    for (const change of changes.get(uid) ?? []) {
      record = change.kind === 'delete' ? undefined : ({ ...record, ...change.values } as SkillRecord)
    }
    if (record?.path) readings.push(readSkill(ctx, record, 'exact', draft.parsed.get(uid)))
    await ctx.job.step('skills', readings.length, draft.touched.size)
  }
  return readings
}

/** Agents name a skill by the path of our link, so uses must be traced from there. */
function rememberPlacedPaths(draft: Draft): void {
  for (const change of draft.rows) {
    if (change.table === 'sm_trials' && change.kind === 'put') {
      const trial = change.values as TrialRow
      rememberPath(draft.ctx, candidateFolder(draft.ctx.paths, trial), trial.skill_uid)
    }
    if (change.table !== 'sm_placements' || change.kind !== 'put') continue
    const { dir, name, skill_uid } = change.values
    rememberPath(draft.ctx, join(String(dir), String(name)), String(skill_uid))
  }
}

async function apply(draft: Draft, reason: string | null): Promise<number> {
  const { ctx } = draft
  if (draft.steps.length > 0)
    for (const folder of [ctx.paths.staging, ctx.paths.trash]) mkdirSync(folder, { recursive: true })
  try {
    for (const [index, { path, fill }] of draft.stagings.entries()) {
      fill(path)
      await ctx.job.step('copying', index, draft.stagings.length)
    }
    ctx.snapshots.save()
  } catch (error) {
    clearStaging(ctx)
    throw error
  }

  const operation = beginOperation(draft, reason)
  let [finished, started] = [0, 0]
  try {
    for (const batch of inBatches(draft.steps)) {
      started += batch.length
      await applyBatch(batch, ctx.snapshots)
      finished = started
      await ctx.job.step('applying', started, draft.steps.length)
    }
    const readings = await readTouched(draft)
    ctx.snapshots.save()
    ctx.db.write(() => {
      finishOperation(draft, operation)
      rememberUploadConsent(draft)
      rememberPlacedPaths(draft)
      for (const reading of readings)
        storeReading(ctx, reading, {
          author: ctx.author,
          summary: draft.title,
          reason,
          ...draft.credits.get(reading.uid),
        })
    })
  } catch (error) {
    // A step that met an obstacle did nothing, and what it met is not ours to take back.
    const untouched = error instanceof Refusal && error.said.code === 'error.changedMeanwhile'
    reverseOperation(ctx, operation, draft.steps.slice(0, untouched ? finished : started))
    clearStaging(ctx)
    throw error
  }
  clearStaging(ctx)
  return operation
}

/** Making and removing our own links, which is most of the work there is, uncovers no skill and hides none. */
function changesWhatIsFound({ steps, rows, touched }: Draft, tables: Set<string>): boolean {
  if (touched.size > 0 || ['sm_skills', 'sm_tools', 'sm_projects'].some((table) => tables.has(table)))
    return true
  const placements = rows.filter(({ table }) => table === 'sm_placements').length
  const ownLinks = steps.filter(({ kind }) => kind === 'link' || kind === 'unlink').length
  return ownLinks !== placements || steps.some(({ kind }) => kind === 'move')
}

async function settle(draft: Draft, newUses: number): Promise<void> {
  // The operation has happened, so it is too late to cancel.
  const settling = { ...draft.ctx, job: new Job() }
  const tables = new Set(draft.rows.map(({ table }) => table))
  const found = changesWhatIsFound(draft, tables) ? (await rescanFound(settling)).changedSkills : 0
  if (found + newUses > 0 || draft.touched.size > 0 || tables.has('sm_skills') || tables.has('sm_ratings'))
    await rescore(settling)
}

function statusBeforeApplying(draft: Draft, options: ChangeOptions): ChangeResult['status'] | undefined {
  if (draft.conflicts.length > 0) return 'blocked'
  if (draft.isEmpty) return 'unchanged'
  if (options.dryRun) return 'preview'
  // An agent cannot consent for a person.
  if (draft.consents.length > 0 && (!options.confirm || draft.ctx.via === 'mcp')) return 'needs-consent'
  return undefined
}

/** Every change goes through here: planned, checked, journalled, applied and logged, under one lock. */
export function runOperation(
  ctx: Context,
  options: ChangeOptions,
  planInto: (draft: Draft) => void | Promise<void>,
): Promise<ChangeResult> {
  return ctx.lock.hold(ctx.job, async () => {
    await rescanLibrary(ctx, 'quick')
    const draft = new Draft(ctx)
    await planInto(draft)
    if (draft.touched.size > 0) (await import('../targets/follow-copies.ts')).followCopies(draft)
    followTrials(draft)
    guardSharedLibrary(draft)
    guardOriginalHome(draft)

    const plan = draft.toPlan()
    const status = statusBeforeApplying(draft, options)
    if (status) return { status, plan, operation: null }
    if (options.expectedPlan && options.expectedPlan !== plan.digest) throw new Refusal('error.planChanged')
    if (draft.needsReason && !options.reason) throw new Refusal('error.reasonNeeded')

    // A use is traced through a link when it is read, so it must be read before a trial turns that link.
    const turnsTrial = draft.rows.some(({ table }) => table === 'sm_trials' || table === 'sm_trial_projects')
    const newUses = turnsTrial ? (await readTranscripts(ctx)).newUses : 0
    const operation = await apply(draft, options.reason || draft.defaultReason)
    keepTrail(draft, operation)
    await settle(draft, newUses).catch(ignoreFullDisk)
    return { status: 'applied', plan, operation }
  })
}
