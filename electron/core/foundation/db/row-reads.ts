import { hash } from 'node:crypto'
import type { Statement } from '#core/foundation/base/reads.ts'
import type { Database } from './database.ts'
import type { Stamps } from './stamps.ts'

type Row = Record<string, unknown>

/** Up to this many rows are read again and compared. For more, that would cost as much as the command itself. */
const FEW = 200

const digestOf = (rows: Row[], columns: string[]): string =>
  hash(
    'sha1',
    JSON.stringify(
      rows.map((row) =>
        columns.map((name) => (row[name] instanceof Uint8Array ? hash('sha1', row[name]) : row[name])),
      ),
    ),
  )

/** Planning a statement takes longer than running most, and a plan lasts until the schema changes. */
const plans = new WeakMap<Database, { schema: string; tables: Map<string, (string | undefined)[]> }>()
/** Some statements have values written into them. */
const MOST_PLANS = 1000

/** Checks statements against the database as it is now. Commands that read the same thing share the work. */
export class RowCheck {
  readonly #db: Database
  readonly #digests = new Map<string, string>()
  readonly #tables: Map<string, (string | undefined)[]>
  readonly #tableAt: Map<number, string>

  constructor(db: Database) {
    this.#db = db
    const pages = db.all<{ rootpage: number; tbl_name: string }>(
      'SELECT rootpage, tbl_name FROM sqlite_master',
    )
    this.#tableAt = new Map(pages.map(({ rootpage, tbl_name }) => [rootpage, tbl_name]))
    const [schema, known] = [[...this.#tableAt].join(), plans.get(db)]
    this.#tables = known?.schema === schema && known.tables.size < MOST_PLANS ? known.tables : new Map()
    plans.set(db, { schema, tables: this.#tables })
  }

  /** The tables that SQLite's own plan opens. `undefined` stands for anything that is not a plain table. */
  tablesOf({ sql, parameters }: Statement): (string | undefined)[] {
    return remembered(this.#tables, sql, () => {
      const opened = this.#db
        .all<{ opcode: string; p2: number }>(`EXPLAIN ${sql}`, ...(parameters as object[]))
        .filter(({ opcode }) => ['OpenRead', 'ReopenIdx', 'VOpen'].includes(opcode))
      const plain = opened.filter(({ opcode }) => opcode !== 'VOpen')
      const tables = plain.map(({ p2 }) => this.#tableAt.get(p2))
      // `json_each` opens a virtual table too, but one that holds only what it is given.
      if (opened.length - plain.length > sql.split('json_each(').length - 1) tables.push(undefined)
      return tables.length > 0 ? tables : [undefined]
    })
  }

  digest({ sql, parameters, single }: Statement, columns: string[]): string {
    const given = parameters as object[]
    return remembered(this.#digests, JSON.stringify([sql, parameters, single, columns]), () => {
      const rows = single ? [this.#db.get<Row>(sql, ...given) ?? []].flat() : this.#db.all<Row>(sql, ...given)
      return digestOf(rows, columns)
    })
  }
}

function remembered<Value>(known: Map<string, Value>, key: string, find: () => Value): Value {
  const value = known.get(key) ?? find()
  known.set(key, value)
  return value
}

/** What one command got from one SQL statement: the columns that it looked at, and the rows if they were few. */
export class RowReads {
  readonly #first: Statement
  /** Without a `*`, the SQL itself names every column that matters. */
  readonly #hasStar: boolean
  /** `undefined` if it is not known, and any column may have been used. */
  #used: Set<string> | undefined = new Set()
  #runs: { statement: Statement; rows: Row[]; digest?: string }[] | undefined = []
  #runCount = 0
  #rowCount = 0
  #columns: string[] = []

  readonly #spy: ProxyHandler<Row> = {
    get: (row, name: string) => {
      this.#used?.add(name)
      return row[name]
    },
    set: (row, name, value) => {
      this.#runs = undefined
      return Reflect.set(row, name, value)
    },
  }

  constructor(first: Statement) {
    this.#first = first
    this.#hasStar = first.sql.includes('*')
    // These compare columns that the command never looks at.
    if (/\b(?:DISTINCT|UNION|EXCEPT|INTERSECT|NATURAL)\b/i.test(first.sql)) this.#used = undefined
  }

  add(statement: Statement, rows: object[]): object[] {
    this.#rowCount += rows.length
    if (++this.#runCount > FEW || this.#rowCount > FEW) this.#runs = undefined
    this.#runs?.push({ statement, rows: rows as Row[] })
    const isWatched = this.#runs || (this.#hasStar && this.#used)
    return isWatched ? rows.map((row) => new Proxy(row as Row, this.#spy)) : rows
  }

  finish(): void {
    const sample = this.#runs?.find(({ rows }) => rows.length > 0)?.rows[0] ?? {}
    this.#columns = Object.keys(sample).filter((name) => this.#used?.has(name) ?? true)
    for (const run of this.#runs ?? [])
      Object.assign(run, { digest: digestOf(run.rows, this.#columns), rows: [] })
  }

  #dependsOn(column: string): boolean {
    if (new RegExp(`\\b${column}\\b`, 'i').test(this.#first.sql)) return true
    return this.#hasStar && (this.#used?.has(column) ?? true)
  }

  #wasWrittenTo(table: string | undefined, before: Stamps | undefined, now: Stamps | undefined): boolean {
    if (!table || !before?.has(table) || !now) return true
    if (before.get(table) !== now.get(table)) return true
    return (
      table === 'sm_skills' &&
      before.entries().some(([subject, stamp]) => {
        const column = stamp !== now.get(subject) && subject.split('.')[1]
        return column && this.#dependsOn(column)
      })
    )
  }

  haveChanged(check: RowCheck, before: Stamps | undefined, now: Stamps | undefined): boolean {
    if (!check.tablesOf(this.#first).some((table) => this.#wasWrittenTo(table, before, now))) return false
    return (
      this.#runs?.some(({ statement, digest }) => check.digest(statement, this.#columns) !== digest) ?? true
    )
  }
}
