import { Refusal } from '#shared/errors.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'
import { schemaVersion, writeMeta, type Database } from './database.ts'
import { migrations } from './migrations/index.ts'
import { removeStamps } from './stamps.ts'

export function assertKnownSchema(found: number, { database: path }: Paths): void {
  if (found > migrations.length)
    throw new Refusal('error.newerSchema', { path, found, known: migrations.length })
}

/** Call inside a write transaction, where no other process can be migrating too. */
export function migrate(db: Database): void {
  db.exec('CREATE TABLE IF NOT EXISTS sm_meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID')
  // Their triggers name columns, which a migration could then not drop.
  removeStamps(db)
  for (const sql of migrations.slice(schemaVersion(db))) db.exec(sql)
  writeMeta(db, 'schema_version', String(migrations.length))
}

/** The tables of the other app that shares the file. */
export const foreignTables = (db: Database): string[] =>
  db
    .all<{ name: string }>(
      "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sm_*' AND name NOT GLOB 'sqlite_*'",
    )
    .map(({ name }) => name)
