// What follows from other changes. It never makes one operation depend on another, because an undo rebuilds it.
import { basename, dirname, join } from 'node:path'
import { selfAndParents } from '#core/foundation/disk/locate.ts'
import { CARD_INDEX_PATH, cardAt } from '#core/foundation/skill-text/card-paths.ts'
import type { PlacementRow } from '#core/foundation/db/rows.ts'
import { changedColumns, effectsOn, type Effects, type RowEffect } from '#core/kernel/journal/effects.ts'
import type { Step } from '#core/kernel/journal/steps.ts'
import { pathOfPlacement } from '#core/kernel/reading/ownership.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'

const INDEX_ENDING = join('/', CARD_INDEX_PATH)

export const isCardIndex = (path: string): boolean => path.endsWith(INDEX_ENDING)
export const isGitExclude = (path: string): boolean => path.endsWith(join('/info', 'exclude'))

export const isCardStep = ({ path }: Step): boolean => cardAt(`references/${basename(path)}`) !== undefined

/** The copies in tools' folders that the operation only brought up to date with their skills. */
export function refreshedCopies(effects: Effects): RowEffect<PlacementRow>[] {
  // A copy with installed packages goes to the trash with a listing, which only the exact inverse takes away.
  const listed = new Set(effectsOn(effects, 'sm_trash').map(({ after }) => after?.original_path))
  return effectsOn(effects, 'sm_placements').filter(
    ({ before, after }) =>
      before?.mode === 'copy' &&
      after &&
      changedColumns(before, after).join() === 'written' &&
      !listed.has(pathOfPlacement(after)),
  )
}

export function withoutCopies(effects: Effects, copies: RowEffect<PlacementRow>[]): Effects {
  if (copies.length === 0) return effects
  const folders = new Set(copies.flatMap(({ after }) => (after ? pathOfPlacement(after) : [])))
  const isInCopy = (path: string): boolean => selfAndParents(path).some((each) => folders.has(each))
  const rows = new Set<RowEffect>(copies)
  return {
    ...effects,
    steps: effects.steps.filter(
      (step) => !isInCopy(step.path) && !(step.kind === 'move' && isInCopy(step.from)),
    ),
    rows: effects.rows.filter((row) => !rows.has(row)),
  }
}

/** A revision records its own text as the approved one. An approval of somebody else's text is a change in itself. */
function withoutOwnApproval(row: RowEffect, steps: Step[]): RowEffect {
  const { table, before, after } = row
  if (table !== 'sm_skills' || !before || !after || before.approved_hash === after.approved_hash) return row
  const isOwn = steps.some(
    (step) =>
      step.kind === 'write' &&
      dirname(step.path) === after.path &&
      isEntryName(basename(step.path)) &&
      (before.mutable === 1 || step.before?.hash === before.approved_hash),
  )
  return isOwn ? { ...row, before: { ...before, approved_hash: after.approved_hash ?? null } } : row
}

export function withoutDerived(all: Effects): Effects {
  const { steps, rows, ...rest } = withoutCopies(all, refreshedCopies(all))
  const changesCards = steps.some((step) => isCardIndex(step.path)) && steps.some(isCardStep)
  return {
    ...rest,
    steps: steps.filter(({ path }) => !isGitExclude(path) && !(changesCards && isCardIndex(path))),
    rows: rows.map((row) => withoutOwnApproval(row, steps)),
  }
}
