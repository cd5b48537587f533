// Triggers give a table a new stamp whenever any process writes to it. A stamp is random and not a count, so that
// an older copy of the database can never pass for the current one.
// `sm_skills` is large and nearly every command reads it, so each of its columns has a stamp too, and a log names
// the rows that were written last. Its own stamp changes only when a row comes or goes.
import { observers } from '#core/foundation/base/reads.ts'
import type { Database } from './database.ts'

/** By a table's name, or by `sm_skills.column`. */
export type Stamps = Map<string, number>

/** Small enough for a JavaScript number. */
const STAMP = 'random() >> 11'
/** Whoever is further behind reads every skill again. */
const WRITES_LOGGED = 2000
const logging = (uid: string): string => `INSERT INTO sm_stamp_log (uid, stamp) VALUES (${uid}, ${STAMP});
  DELETE FROM sm_stamp_log WHERE turn <= last_insert_rowid() - ${WRITES_LOGGED};`
const stamping = (subject: string): string =>
  `UPDATE sm_stamps SET stamp = ${STAMP} WHERE subject = '${subject}';`

const TABLES = `SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'sm_*' AND name NOT GLOB 'sm_stamp*'`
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
    `INSERT ON sm_skills BEGIN ${stamping('sm_skills')} ${logging('new.uid')}`,
    `UPDATE ON sm_skills BEGIN ${logging('new.uid')}`,
    `UPDATE OF uid ON sm_skills WHEN old.uid IS NOT new.uid BEGIN ${logging('old.uid')}`,
    `DELETE ON sm_skills BEGIN ${stamping('sm_skills')} ${logging('old.uid')}`,
  ].map((definition, index) => `CREATE TRIGGER sm_stamps_${index} AFTER ${definition} END`)
}

const SCHEMA = `SELECT schema_version || ' ' || (SELECT count(*) FROM (${TRIGGERS})) AS name FROM pragma_schema_version`
const installedIn = new WeakMap<Database, string | undefined>()

/** False at first, and again after a restore or a migration. */
function isInstalled(db: Database): boolean {
  const [schema] = namesFrom(db, SCHEMA)
  if (installedIn.get(db) === schema) return true
  const found = new Set(db.all<{ sql: string }>(TRIGGERS).map(({ sql }) => sql))
  const wanted = wantedTriggers(db)
  if (found.size !== wanted.length || !wanted.every((sql) => found.has(sql))) return false
  installedIn.set(db, schema)
  return true
}

export function removeStamps(db: Database): void {
  for (const name of namesFrom(db, TRIGGERS)) db.exec(`DROP TRIGGER ${name}`)
  db.exec('DROP TABLE IF EXISTS sm_stamps; DROP TABLE IF EXISTS sm_stamp_log')
}

/** Only the app calls this, so a library that is used without it pays nothing. */
export function installStamps(db: Database): void {
  if (isInstalled(db)) return
  db.write(() => {
    removeStamps(db)
    db.exec(`
      CREATE TABLE sm_stamps (subject TEXT PRIMARY KEY, stamp INTEGER NOT NULL) WITHOUT ROWID;
      INSERT INTO sm_stamps SELECT name, ${STAMP} FROM (
        ${TABLES} UNION ALL SELECT 'sm_skills.' || name FROM (${COLUMNS}));
      CREATE TABLE sm_stamp_log (turn INTEGER PRIMARY KEY, uid TEXT, stamp INTEGER NOT NULL);
      ${logging('NULL')}`)
    for (const sql of wantedTriggers(db)) db.exec(sql)
  })
}

/** The schema is no part of a command's answer. */
const hasStamps = (db: Database): boolean => observers.run(undefined, isInstalled, db)

export function tableStamps(db: Database): Stamps | undefined {
  if (!hasStamps(db)) return undefined
  const rows = db.all<{ subject: string; stamp: number }>('SELECT * FROM sm_stamps')
  return new Map(rows.map(({ subject, stamp }) => [subject, stamp]))
}

export interface SkillWrite {
  turn: number
  stamp: number
}

/** Its stamp names the present state of every skill's row. */
export const lastSkillWrite = (db: Database): SkillWrite | undefined =>
  hasStamps(db) ? db.get('SELECT turn, stamp FROM sm_stamp_log ORDER BY turn DESC LIMIT 1') : undefined

/** Their uids. Nothing if that write is too long ago, was rolled back, or was made to another copy of the database. */
export function skillsWrittenSince(db: Database, { turn, stamp }: SkillWrite): Set<string> | undefined {
  const [first, ...later] = db.all<SkillWrite & { uid: string }>(
    'SELECT * FROM sm_stamp_log WHERE turn >= ? ORDER BY turn',
    turn,
  )
  return first?.stamp === stamp ? new Set(later.map(({ uid }) => uid)) : undefined
}
