import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import type { ChangeOptions } from '#shared/commands/declare.ts'
import { ignoreFullDisk, Refusal } from '#shared/errors.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import { SecondThread } from '#core/foundation/base/second-thread.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRecord } from '#core/foundation/db/rows.ts'
import { linksWorkIn } from '#core/foundation/disk/link.ts'
import { isInside, targetAt } from '#core/foundation/disk/locate.ts'
import { Draft } from '#core/kernel/journal/draft.ts'
import {
  beginOperation,
  clearStaging,
  finishOperation,
  reverseOperation,
} from '#core/kernel/journal/journal.ts'
import { LinksUnsupported, type Step } from '#core/kernel/journal/steps.ts'
import { keepTrail } from '#core/kernel/journal/trail.ts'
import { storeReading, type Reading } from '#core/kernel/reading/reading.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { applySteps, stage } from './apply-steps.ts'
import type { Lifecycle } from './lifecycle.ts'

/** Reads the touched skills where the row changes will leave them. */
async function readTouched(draft: Draft): Promise<Reading[]> {
  if (draft.touched.size === 0) return []
  const { readSkill } = await import('#core/kernel/reading/read-skill.ts')
  const { ctx } = draft
  const changes = Map.groupBy(
    draft.rows.filter(({ table }) => table === 'sm_skills'),
    ({ key }) => key.uid,
  )
  const readings: Reading[] = []
  for (const uid of draft.touched) {
    const own = changes.get(uid) ?? []
    let record: SkillRecord | undefined = own[0]?.kind === 'put' ? undefined : skillByUid(ctx, uid)
    for (const change of own) {
      record = change.kind === 'delete' ? undefined : ({ ...record, ...change.values } as SkillRecord)
    }
    if (record?.path) readings.push(readSkill(ctx, record, 'exact', draft.parsed.get(uid)))
    await ctx.job.step('skills', readings.length, draft.touched.size)
  }
  return readings
}

async function apply(draft: Draft, lifecycle: Lifecycle, reason: string | null): Promise<number> {
  const { ctx } = draft
  if (draft.steps.length > 0)
    for (const folder of [ctx.paths.staging, ctx.paths.trash]) mkdirSync(folder, { recursive: true })
  try {
    await stage(draft)
    ctx.snapshots.save()
  } catch (error) {
    clearStaging(ctx)
    throw error
  }

  const operation = beginOperation(draft, reason)
  const begun = new Set<Step>()
  try {
    let readings: Reading[] = []
    await applySteps(draft, begun, async () => {
      readings = await readTouched(draft)
      ctx.snapshots.save()
    })
    draft.thread.end()
    ctx.db.write(() => {
      finishOperation(draft, operation)
      lifecycle.atCommit(draft)
      for (const reading of readings)
        storeReading(ctx, reading, {
          author: ctx.author,
          summary: draft.title,
          reason,
          ...draft.credits.get(reading.uid),
        })
    })
  } catch (error) {
    reverseOperation(ctx, operation, [...begun])
    clearStaging(ctx)
    throw error
  }
  clearStaging(ctx)
  return operation
}

function statusBeforeApplying(draft: Draft, options: ChangeOptions): ChangeResult['status'] | undefined {
  if (draft.conflicts.length > 0) return 'blocked'
  if (draft.isEmpty) return 'unchanged'
  if (options.dryRun) return 'preview'
  // An agent cannot consent for a person.
  if (draft.consents.length > 0 && (!options.confirm || draft.ctx.via === 'mcp')) return 'needs-consent'
  return undefined
}

/** If the library's disk has no links, the folders on it where the draft makes some. Trying each would take a round of its own. */
function linklessBesideLibrary({ ctx, steps }: Draft): string[] {
  if (linksWorkIn(ctx.paths.state)) return []
  const dirs = new Set(steps.flatMap(({ kind, path }) => (kind === 'link' ? dirname(path) : [])))
  return [...dirs].filter((dir) => targetAt(dir)?.dev === targetAt(ctx.paths.state)?.dev)
}

type Planner = (draft: Draft) => void | Promise<void>

async function attempt(
  ctx: Context,
  options: ChangeOptions,
  planInto: Planner,
  thread: SecondThread,
  linkless: ReadonlySet<string> = new Set(),
): Promise<ChangeResult> {
  const lifecycle = await ctx.loadLifecycle()
  const draft = await lifecycle.planCaughtUp(ctx, async () => {
    const fresh = new Draft(ctx, linkless, thread)
    await planInto(fresh)
    await lifecycle.afterPlan(fresh)
    return fresh
  })
  for (const path of linkless)
    if (!isInside(path, ctx.paths.root)) draft.notice('notice.copiedInstead', { path })

  const plan = draft.toPlan()
  const status = statusBeforeApplying(draft, options)
  if (status) return { status, plan, operation: null }
  if (options.expectedPlan && options.expectedPlan !== plan.digest) throw new Refusal('error.planChanged')
  if (draft.needsReason && !options.reason) throw new Refusal('error.reasonNeeded')

  const storedBefore = await lifecycle.beforeApply(draft)
  let operation: number
  try {
    operation = await apply(draft, lifecycle, options.reason || draft.defaultReason)
  } catch (error) {
    if (!(error instanceof LinksUnsupported) || linkless.has(error.dir)) throw error
    // Only trying shows that a folder takes no links. All was taken back, so plan again, with copies there.
    return attempt(
      ctx,
      { ...options, expectedPlan: undefined },
      planInto,
      thread,
      new Set([...linkless, error.dir, ...linklessBesideLibrary(draft)]),
    )
  }
  keepTrail(draft, operation)
  await lifecycle.afterCommit(draft, storedBefore).catch(ignoreFullDisk)
  return { status: 'applied', plan, operation }
}

/**
 * Every change goes through here: planned, checked, journalled, applied and logged, under one lock.
 * `planInto` may be called more than once.
 */
export function runOperation(ctx: Context, options: ChangeOptions, planInto: Planner): Promise<ChangeResult> {
  const thread = new SecondThread(ctx.programs)
  return ctx.lock.hold(ctx.job, () => attempt(ctx, options, planInto, thread)).finally(() => thread.end())
}
