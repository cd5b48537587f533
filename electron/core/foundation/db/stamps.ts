// Triggers give a table a new stamp whenever any process writes to it. A stamp is random and not a count, so that
// an older copy of the database can never pass for the current one.
// `sm_skills` is large and nearly every command reads it, so each of its rows and columns has a stamp too. Its own
// changes only when a row comes or goes.
import { observers } from '#core/foundation/base/reads.ts'
import type { Database } from './database.ts'

/** By a table's name, by `sm_skills.column`, or by a skill's uid. */
export type Stamps = Map<string, number>

/** Small enough for a JavaScript number. */
const STAMP = 'random() >> 11'
const STAMP_SKILL = `INSERT INTO sm_stamps VALUES (new.uid, ${STAMP})
  ON CONFLICT (subject) DO UPDATE SET stamp = excluded.stamp;`
const stamping = (subject: string): string =>
  `UPDATE sm_stamps SET stamp = ${STAMP} WHERE subject = '${subject}';`

const TABLES = `SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'sm_*' AND name != 'sm_stamps'`
const COLUMNS = "SELECT name FROM pragma_table_info('sm_skills')"
const TRIGGERS = `SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND name GLOB 'sm_stamps_*'`

const namesFrom = (db: Database, sql: string): string[] =>
  db.all<{ name: string }>(sql).map(({ name }) => name)

function wantedTriggers(db: Database): string[] {
  const others = namesFrom(db, TABLES).filter((table) => table !== 'sm_skills')
  return [
    ...others.flatMap((table) =>
      ['INSERT', 'UPDATE', 'DELETE'].map((event) => `${event} ON ${table} BEGIN ${stamping(table)}`),
    ),
    ...namesFrom(db, COLUMNS).map(
      (name) =>
        `UPDATE OF "${name}" ON sm_skills WHEN old."${name}" IS NOT new."${name}" BEGIN ${stamping(`sm_skills.${name}`)}`,
    ),
    `INSERT ON sm_skills BEGIN ${stamping('sm_skills')} ${STAMP_SKILL}`,
    `UPDATE ON sm_skills BEGIN ${STAMP_SKILL}`,
    `DELETE ON sm_skills BEGIN ${stamping('sm_skills')} DELETE FROM sm_stamps WHERE subject = old.uid;`,
  ].map((definition, index) => `CREATE TRIGGER sm_stamps_${index} AFTER ${definition} END`)
}

/** False at first, and again after a restore or a migration. */
function isInstalled(db: Database): boolean {
  const found = new Set(db.all<{ sql: string }>(TRIGGERS).map(({ sql }) => sql))
  const wanted = wantedTriggers(db)
  return found.size === wanted.length && wanted.every((sql) => found.has(sql))
}

export function removeStamps(db: Database): void {
  for (const name of namesFrom(db, TRIGGERS)) db.exec(`DROP TRIGGER ${name}`)
  db.exec('DROP TABLE IF EXISTS sm_stamps')
}

/** Only the app calls this, so a library that is used without it pays nothing. */
export function installStamps(db: Database): void {
  if (isInstalled(db)) return
  db.write(() => {
    removeStamps(db)
    db.exec(`
      CREATE TABLE sm_stamps (subject TEXT PRIMARY KEY, stamp INTEGER NOT NULL) WITHOUT ROWID;
      INSERT INTO sm_stamps SELECT name, ${STAMP} FROM (
        ${TABLES} UNION ALL SELECT 'sm_skills.' || name FROM (${COLUMNS}) UNION ALL SELECT uid FROM sm_skills)`)
    for (const sql of wantedTriggers(db)) db.exec(sql)
  })
}

function readStamps(db: Database, sql: string): Stamps | undefined {
  // The schema is no part of a command's answer.
  if (!observers.run(undefined, isInstalled, db)) return undefined
  return new Map(
    db.all<{ subject: string; stamp: number }>(sql).map(({ subject, stamp }) => [subject, stamp]),
  )
}

export const tableStamps = (db: Database): Stamps | undefined =>
  readStamps(db, "SELECT * FROM sm_stamps WHERE subject GLOB 'sm_*'")

export const skillStamps = (db: Database): Stamps | undefined =>
  readStamps(db, "SELECT subject, stamp FROM sm_stamps WHERE subject NOT GLOB 'sm_*'")
