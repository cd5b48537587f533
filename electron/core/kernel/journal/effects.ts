import type { Context } from '#core/foundation/context/context.ts'
import type { Tables } from '#core/foundation/db/rows.ts'
import { readJournal, type OperationRow } from './journal.ts'
import { currentRow, identityOf, type RowAddress, type Values } from './row-changes.ts'
import type { Step } from './steps.ts'

/** One row before and after an operation. `undefined` is no row. */
export interface RowEffect<Row = Values> extends RowAddress {
  before: Row | undefined
  after: Row | undefined
}

/** What an operation did. */
export interface Effects {
  operation: OperationRow
  steps: Step[]
  rows: RowEffect[]
  touched: string[]
}

export const effectsOn = <Table extends keyof Tables>(
  { rows }: Pick<Effects, 'rows'>,
  table: Table,
): RowEffect<Tables[Table]>[] => rows.filter((row) => row.table === table) as RowEffect<Tables[Table]>[]

export const changedColumns = (before: Values, after: Values): string[] =>
  Object.keys(before).filter((column) => before[column] !== after[column])

/** The database with some rows changed in memory only. */
export class RowOverlay {
  readonly #ctx: Context
  readonly #rows = new Map<string, RowEffect>()

  constructor(ctx: Context) {
    this.#ctx = ctx
  }

  /** `before` is the stored row, and `after` the one in memory. */
  #entry({ table, key }: RowAddress): RowEffect {
    const identity = identityOf({ table, key })
    let entry = this.#rows.get(identity)
    if (!entry) {
      const stored = currentRow(this.#ctx.db, { table, key })
      this.#rows.set(identity, (entry = { table, key, before: stored, after: stored }))
    }
    return entry
  }

  get<Table extends keyof Tables>(address: { table: Table; key: Values }): Tables[Table] | undefined {
    return this.#entry(address).after as Tables[Table] | undefined
  }

  set(address: RowAddress, row: Values | undefined): void {
    this.#entry(address).after = row
  }

  get changes(): RowEffect[] {
    return [...this.#rows.values()].filter(isChange)
  }
}

const isChange = ({ before, after }: RowEffect): boolean =>
  before && after ? changedColumns(before, after).length > 0 : before !== after

/**
 * The effects of each operation from the newest back to `oldest`. The journal holds only the values that an operation
 * replaced, so the values that it wrote are found by rewinding the rows. `rowsBefore` holds until the next is yielded.
 */
export function* rewind(ctx: Context, oldest: number): Generator<Effects & { rowsBefore: RowOverlay }> {
  const rowsBefore = new RowOverlay(ctx)
  const operations = ctx.db.all<OperationRow>(
    "SELECT * FROM sm_operations WHERE id >= ? AND state IN ('done', 'undone') ORDER BY id DESC",
    oldest,
  )
  for (const operation of operations) {
    const { steps, touched, inverseRows } = readJournal(ctx, operation.id)
    const rows = new Map<string, RowEffect>()
    for (const change of inverseRows) {
      const { table, key } = change
      const row: Values | undefined = rowsBefore.get(change)
      const before =
        change.kind === 'delete'
          ? undefined
          : change.kind === 'put'
            ? change.values
            : row && { ...row, ...change.values }
      const identity = identityOf(change)
      rows.set(identity, { table, key, after: row, ...rows.get(identity), before })
      rowsBefore.set(change, before)
    }
    yield { operation, steps, touched, rows: [...rows.values()].filter(isChange), rowsBefore }
  }
}
