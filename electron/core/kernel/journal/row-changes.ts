import type { Database } from '#core/foundation/db/database.ts'
import type { Tables } from '#core/foundation/db/rows.ts'

export type Values = Record<string, string | number | null>

export interface RowAddress {
  table: keyof Tables
  key: Values
}

export type RowChange =
  | { kind: 'put' | 'update'; table: keyof Tables; key: Values; values: Values }
  | { kind: 'delete'; table: keyof Tables; key: Values }

const KEY_COLUMNS = {
  sm_skills: ['uid'],
  sm_presets: ['uid'],
  sm_targets: ['tool', 'project'],
  sm_placements: ['dir', 'name'],
  sm_trash: ['id'],
  sm_tools: ['id'],
  sm_projects: ['path'],
  sm_ratings: ['id'],
  sm_hidden: ['tool', 'name', 'how'],
  sm_replaced: ['uid'],
  sm_renames: ['skill_uid', 'id', 'link_name'],
  sm_pins: ['project', 'skill_uid'],
  sm_connections: ['tool'],
  sm_settled: ['key'],
  sm_proposals: ['id'],
  sm_on_prompt: ['skill_uid'],
  sm_trust: ['skill_uid', 'code_hash'],
  sm_trials: ['id'],
  sm_canaries: ['trial'],
  sm_trial_projects: ['trial', 'project'],
  sm_notes: ['id'],
  sm_patrols: ['skill_uid'],
  sm_releases: ['skill_uid', 'tag'],
  sm_sources: ['url', 'ref'],
  sm_updates: ['skill_uid'],
  sm_sync: ['id'],
  sm_synced_skills: ['remote', 'name'],
  sm_synced_presets: ['remote', 'name'],
} as const satisfies { [Table in keyof Tables]: (keyof Tables[Table])[] }

export type KeyOf<Table extends keyof Tables> = Pick<
  Tables[Table],
  (typeof KEY_COLUMNS)[Table][number] & keyof Tables[Table]
>

const pick = (row: Values, columns: readonly string[]): Values =>
  Object.fromEntries(columns.map((column) => [column, row[column] ?? null]))

export const primaryKeyOf = (table: keyof Tables, row: Values): Values => pick(row, KEY_COLUMNS[table])

export const rowAt = <Table extends keyof Tables>(
  table: Table,
  key: Values,
): RowAddress & { table: Table } => ({ table, key })

export const identityOf = ({ table, key }: RowAddress): string => `${table}\0${Object.values(key).join('\0')}`

// Table and column names come from this code, never from a user.
const assignments = (values: Values, separator: string): string =>
  Object.keys(values)
    .map((column) => `${column} = ?`)
    .join(separator)

export function currentRow(
  db: Database,
  { table, key }: RowAddress,
  { remove = false } = {},
): Values | undefined {
  const from = `FROM ${table} WHERE ${assignments(key, ' AND ')}`
  const row = db.get<Values>(
    remove ? `DELETE ${from} RETURNING *` : `SELECT * ${from}`,
    ...Object.values(key),
  )
  // A generated column cannot be written back.
  if (row && table === 'sm_skills') delete row.category
  return row
}

export function changesNothing(db: Database, change: RowChange): boolean {
  const row = currentRow(db, change)
  if (change.kind === 'delete') return !row
  return row !== undefined && Object.entries(change.values).every(([column, value]) => row[column] === value)
}

/** Returns whether a row was written. */
function insert(db: Database, { table, values }: RowAddress & { values: Values }, verb: string, upsert = '') {
  const columns = Object.keys(values)
  const sql = `${verb} INTO ${table} (${columns.join()}) VALUES (${columns.map(() => '?').join()}) ${upsert}`
  return db.run(sql, ...Object.values(values)).changes > 0
}

/** Applies the change, and returns the one that takes it back. */
export function applyRowChange(db: Database, change: RowChange): RowChange {
  const { table, key } = change
  // Most rows that are put are new, and there is nothing to read first.
  if (change.kind === 'put' && insert(db, change, 'INSERT', 'ON CONFLICT DO NOTHING'))
    return { kind: 'delete', table, key }
  const before = currentRow(db, change, { remove: change.kind === 'delete' })

  if (change.kind === 'update') {
    const sql = `UPDATE ${table} SET ${assignments(change.values, ', ')} WHERE ${assignments(key, ' AND ')}`
    db.run(sql, ...Object.values(change.values), ...Object.values(key))
    return { ...change, values: before ? pick(before, Object.keys(change.values)) : change.values }
  }
  if (change.kind === 'put') insert(db, change, 'REPLACE')
  return before ? { kind: 'put', table, key, values: before } : { kind: 'delete', table, key }
}
