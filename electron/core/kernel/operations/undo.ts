import { Refusal } from '#shared/errors.ts'
import type { Message } from '#shared/messages.ts'
import { assertPerson } from '#core/foundation/clients/caller.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, existingRealPath, selfAndParents } from '#core/foundation/disk/locate.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { changedEntries, diffOfBytes } from '#core/foundation/trees/diff.ts'
import { hashFolder } from '#core/foundation/trees/tree.ts'
import { latestIteration, listIterations, survivingAt } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { readJournal, type OperationRow } from '#core/kernel/journal/journal.ts'
import { isInEffect } from '#core/kernel/journal/log.ts'
import type { RowChange } from '#core/kernel/journal/row-changes.ts'
import { inverseOf, obstacleTo, type FileState, type Step } from '#core/kernel/journal/steps.ts'
import { refreshSkills } from '#core/kernel/reading/reading.ts'
import { entryPathOf, recordOf, skillByUid } from '#core/kernel/skills/skills.ts'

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

  const subjects = new Set(parseList(row.subjects))
  const later = ctx.db
    .all<OperationRow>(`${IN_EFFECT} AND id > ? ORDER BY id DESC`, row.id)
    .find((other) => parseList(other.subjects).some((subject) => subjects.has(subject)))
  if (later) throw new Refusal('error.undoLaterFirst', { operation: row.id, later: later.id })
  return row
}

/** Checks each path against the disk, unless an earlier step of the undo is about to change it. */
function stillApplicable(steps: Step[]): Step[] {
  const involved = new Set<string>()
  const emptied = new Set<string>()
  return steps.filter((step) => {
    const inverse = inverseOf(step)
    const placed = step.kind === 'move' && step.staged
    if (!involved.has(step.path) && (placed || step.kind === 'link') && !entryAt(step.path)) return false

    const edited =
      placed && step.treeHash && !involved.has(step.path) && hashFolder(step.path) !== step.treeHash
    const obstacle = edited ? step.path : placed ? undefined : obstacleTo(inverse)
    if (obstacle && !emptied.has(obstacle) && !selfAndParents(obstacle).some((path) => involved.has(path))) {
      throw new Refusal('error.undoBlocked', { path: obstacle })
    }
    if (step.kind === 'mkdir') emptied.add(step.path)
    else if (step.kind !== 'rmdir') involved.add(step.path)
    if (step.kind === 'move') involved.add(step.from)
    return true
  })
}

function planInverse(draft: Draft, step: Step, skills: SkillRow[], leaving: Map<string, SkillRow>): void {
  const bytesOf = (state: FileState): Uint8Array | null => state && draft.ctx.snapshots.get(state.hash)
  switch (step.kind) {
    case 'mkdir':
      return draft.removeEmptyFolder(step.path)
    case 'rmdir':
      return draft.ensureFolder(step.path)
    case 'link':
      return draft.unlink(step.path, undefined, step.target)
    case 'unlink':
      return draft.link(step.path, step.target)
    case 'move': {
      if (step.staged) {
        const skill = leaving.get(step.path)
        if (step.treeHash) return draft.trashCopy(step.path)
        return draft.trash(step.path, skill?.id, { record: skill ? recordOf(skill) : null })
      }
      return draft.move(step.path, step.from)
    }
    case 'write': {
      draft.write(step.path, bytesOf(step.before), undefined, step.before?.mode)
      const skill = skills.find((each) => existingRealPath(entryPathOf(each)) === step.path)
      if (!skill) return
      draft.diffs.push(diffOfBytes(skill.entry_file, bytesOf(step.after), bytesOf(step.before)))
      if (!skill.mutable) draft.consent('consent.revise', { skill: skill.id })
    }
  }
}

/** Going back is a change like any other: to a protected skill's text or protection, it needs a person's consent. */
function askForProtected(draft: Draft, inverseRows: RowChange[]): void {
  if (
    inverseRows.some(
      ({ table, kind }) => kind === 'put' && (table === 'sm_trust' || table === 'sm_on_prompt'),
    )
  ) {
    assertPerson(draft.ctx)
    draft.consent('consent.trustAgain')
  }
  for (const change of inverseRows) {
    if (change.table !== 'sm_skills' || change.kind !== 'update' || 'kind' in change.values) continue
    const skill = skillByUid(draft.ctx, String(change.key.uid))
    if (!skill || skill.mutable) continue
    if (change.values.mutable === 1) draft.consent('consent.unprotect', { skill: skill.id })
    else if ('approved_hash' in change.values && draft.diffs.length === 0)
      draft.consent('consent.revise', { skill: skill.id })
  }
}

/** An agent or an editor writes cards and files without an operation, so nothing else stands in the way of this undo. */
function askForLaterWork(draft: Draft, skill: SkillRow): void {
  const { ctx } = draft
  const added = listIterations(ctx, skill.uid).findLast(({ author }) => author !== 'outside')
  const [then, now] = [added, latestIteration(ctx, skill.uid)].map((each) =>
    survivingAt(ctx, skill, each?.iteration ?? 0),
  )
  const files = changedEntries(then ?? [], now ?? []).flatMap(({ path, after }) => (after ? path : []))
  if (files.length > 0)
    draft.consent('consent.undoLaterWork', { skill: skill.id, files: clip(files.join(', '), 300) })
}

export async function planUndo(draft: Draft, input: { operation?: number | undefined }): Promise<void> {
  const { ctx } = draft
  const row = undoableOperation(ctx, input.operation)
  const { steps, touched, inverseRows } = readJournal(ctx, row.id)
  draft.summary = JSON.parse(row.summary) as Message
  draft.undoes = row.id

  const skills = await refreshSkills(
    ctx,
    touched.flatMap((uid) => skillByUid(ctx, uid) ?? []),
  )
  for (const skill of skills) draft.about(skill)
  for (const uid of touched) draft.touched.add(uid)

  const deleted = new Set(inverseRows.flatMap(({ kind, key }) => (kind === 'delete' ? [key.uid] : [])))
  const leaving = new Map(skills.filter(({ uid }) => deleted.has(uid)).map((skill) => [skill.path, skill]))
  for (const skill of leaving.values()) if (skill.kind === 'library') askForLaterWork(draft, skill)
  for (const step of stillApplicable(steps.toReversed())) planInverse(draft, step, skills, leaving)
  for (const change of inverseRows) draft.rows.push(change)
  askForProtected(draft, inverseRows)
}
