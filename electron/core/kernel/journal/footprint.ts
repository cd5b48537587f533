import { dirname, resolve } from 'node:path'
import { parseList, type Tables } from '#core/foundation/db/rows.ts'
import { changedColumns, type Effects, type RowEffect, type RowOverlay } from './effects.ts'
import { identityOf, type RowAddress, type Values } from './row-changes.ts'
import type { Step } from './steps.ts'

/** A write to a file that existed before and after. Unlike any other write, it may be merged. */
export type Edit = Step & { kind: 'write'; before: object; after: object }

const isEdit = (step: Step): step is Edit => step.kind === 'write' && !!step.before && !!step.after

/** What the layers above know about rows and files that the journal does not show. */
export interface DependencyRules {
  /** Columns that hold a JSON list whose items come and go independently. */
  lists: Partial<Record<keyof Tables, Record<string, 'sorted' | 'ordered'>>>
  /** The row that says the same as no row, if the table has one. */
  emptyRow: (address: RowAddress) => Values | undefined
  /** Leaves out what only follows from other changes, and so is rebuilt by an undo. */
  withoutDerived: (effects: Effects) => Effects
  /** Adds references between rows, and names that must stay unique. */
  extend: (footprint: Footprint, effects: Effects, rowsBefore: RowOverlay) => void
  /** `now` without the change from `before` to `after`, or `undefined` if the same lines have changed again. */
  revertText: (
    path: string,
    versions: Record<'before' | 'after' | 'now', Uint8Array>,
  ) => Uint8Array | undefined
}

/** Names that a row exists, or with `column` its value there, or with `item` too that the list has this item. */
export const rowFact = (address: RowAddress, ...within: [column?: string, item?: string]): string =>
  [identityOf(address), ...within].join('\0')

export const changedItems = (before: unknown, after: unknown): Set<string> =>
  new Set(parseList(String(before))).symmetricDifference(new Set(parseList(String(after))))

function addWithParents(facts: Set<string>, path: string): void {
  for (let each = path; !facts.has(each); each = dirname(each)) facts.add(each)
}

/** The facts that an operation changed and relied on. A fact is a path, or a name such as `rowFact` gives. */
export class Footprint {
  readonly writes = new Set<string>()
  /** Lists of which it changed some items. That disturbs only an operation that needs the whole list. */
  readonly writesPartOf = new Set<string>()
  readonly needs = new Set<string>()
  /** What must be as the operation left it, for its undo to make sense. */
  readonly undoNeeds = new Set<string>()
  readonly edits: Edit[] = []

  constructor(all: Effects, rules: DependencyRules, rowsBefore: RowOverlay) {
    const effects = rules.withoutDerived(all)
    for (const step of effects.steps) this.#addStep(step)
    for (const row of effects.rows) this.#addRow(row, rules)
    rules.extend(this, effects, rowsBefore)
  }

  /** The operation and its undo both need this fact. */
  keeps(fact: string): void {
    this.needs.add(fact)
    this.undoNeeds.add(fact)
  }

  #addStep(step: Step): void {
    if (step.kind === 'mkdir' || step.kind === 'rmdir') return
    for (const path of step.kind === 'move' && !step.staged ? [step.path, step.from] : [step.path]) {
      if (!isEdit(step)) this.writes.add(path)
      for (const facts of [this.needs, this.undoNeeds]) addWithParents(facts, path)
    }
    if (isEdit(step)) this.edits.push(step)
    if (step.kind === 'link' || step.kind === 'unlink') {
      const facts = step.kind === 'link' ? this.needs : this.undoNeeds
      addWithParents(facts, resolve(dirname(step.path), step.target))
    }
  }

  #addRow(row: RowEffect, rules: DependencyRules): void {
    const empty = rules.emptyRow(row)
    const [before, after] = [row.before ?? empty, row.after ?? empty]
    this.keeps(rowFact(row))
    if (!before || !after) return void this.writes.add(rowFact(row))
    for (const column of changedColumns(before, after)) {
      if (!rules.lists[row.table]?.[column]) this.writes.add(rowFact(row, column))
      else {
        this.writesPartOf.add(rowFact(row, column))
        for (const item of changedItems(before[column], after[column]))
          this.writes.add(rowFact(row, column, item))
      }
    }
  }
}
