import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { Dependencies } from '#core/kernel/journal/dependencies.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { rewind, type Effects } from '#core/kernel/journal/effects.ts'
import { Footprint, type DependencyRules } from '#core/kernel/journal/footprint.ts'
import type { OperationRow } from '#core/kernel/journal/journal.ts'
import { isInEffect, summaryOf } from '#core/kernel/journal/log.ts'
import { refreshSkills } from '#core/kernel/reading/reading.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { Reversal } from './reversal.ts'

const NAMED_IN_PLAN = 20

const IN_EFFECT = "SELECT * FROM sm_operations WHERE state = 'done' AND undoes IS NULL"

function undoableOperation(ctx: Context, id: number | undefined): OperationRow {
  const row =
    id === undefined
      ? ctx.db.get<OperationRow>(`${IN_EFFECT} ORDER BY id DESC`)
      : ctx.db.get<OperationRow>('SELECT * FROM sm_operations WHERE id = ?', id)
  if (!row)
    throw id === undefined
      ? new Refusal('error.nothingToUndo')
      : new Refusal('error.noSuchOperation', { operation: id })
  if (row.undoes !== null) throw new Refusal('error.undoOfUndo', { operation: row.id })
  if (!isInEffect(row)) throw new Refusal('error.notInEffect', { operation: row.id })
  if (!row.undoable) throw new Refusal('error.undoBeforeMove', { operation: row.id })
  return row
}

/** The operation and all that depend on it, directly or not, newest first. `blocker` depends on it directly. */
function withDependents(
  ctx: Context,
  id: number,
  rules: DependencyRules,
): { undone: Effects[]; blocker: OperationRow | undefined } {
  const dependencies = new Dependencies(ctx, rules)
  const history: { effects: Effects; footprint: Footprint }[] = []
  for (const effects of rewind(ctx, id)) {
    if (!isInEffect(effects.operation)) continue
    if (effects.operation.id === id && history.length === 0) return { undone: [effects], blocker: undefined }
    const footprint = new Footprint(effects, rules, effects.rowsBefore)
    history.push({ effects, footprint })
    dependencies.add(effects.operation, footprint)
  }

  const ids = new Set([id])
  const undone: Effects[] = []
  let blocker: OperationRow | undefined
  for (const { effects, footprint } of history.toReversed()) {
    if (!ids.has(effects.operation.id)) continue
    undone.unshift(effects)
    const dependents = dependencies.dependentsOf(effects.operation.id, footprint)
    blocker ??= dependents[0]
    for (const each of dependents) ids.add(each.id)
  }
  return { undone, blocker }
}

/** Whether taking these operations back leaves the library just as it was before the first of them. */
function restoresExactly(ctx: Context, first: number, count: number): boolean {
  const lasting = ctx.db.all(
    "SELECT 1 FROM sm_operations WHERE id >= @first AND state = 'done' AND (undoes IS NULL OR undoes < @first)",
    { first },
  )
  return lasting.length === count
}

export async function planUndo(
  draft: Draft,
  input: { operation?: number | undefined; withLater?: boolean | undefined },
): Promise<void> {
  const { ctx } = draft
  const row = undoableOperation(ctx, input.operation)
  const rules = await (await ctx.loadLifecycle()).loadUndoRules(ctx)
  const { undone, blocker } = withDependents(ctx, row.id, rules)
  const later = undone.slice(0, -1).map(({ operation }) => operation)
  const naming = (other: OperationRow) => ({ operation: row.id, later: other.id, what: summaryOf(other) })
  const final = later.find(({ undoable }) => !undoable)
  if (final) throw new Refusal('error.undoLaterFinal', naming(final))
  if (blocker && !input.withLater) {
    const operations = later.map(({ id }) => id)
    throw new Refusal('error.undoLaterFirst', naming(blocker), { kind: 'dependents', operations })
  }

  draft.summary = summaryOf(row)
  draft.undoes = row.id
  draft.restoresExactly = restoresExactly(ctx, row.id, undone.length)
  for (const { id } of later) draft.alsoUndoes.push(id)
  for (const operation of later.slice(0, NAMED_IN_PLAN))
    draft.consent('consent.undoLater', { operation: operation.id, what: summaryOf(operation) })
  if (later.length > NAMED_IN_PLAN)
    draft.consent('consent.undoMoreLater', { count: later.length - NAMED_IN_PLAN })
  for (const { touched } of undone) for (const uid of touched) draft.touched.add(uid)
  const known = [...draft.touched].flatMap((uid) => skillByUid(ctx, uid) ?? [])
  for (const skill of await refreshSkills(ctx, known)) draft.about(skill)

  const reversal = new Reversal(draft, rules)
  for (const effects of undone) reversal.takeBack(effects)
  reversal.saveRows()
  rules.finish(reversal, undone)
}
