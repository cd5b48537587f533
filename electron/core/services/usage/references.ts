// Many events refer to a skill in the same way. What each way means is stored, so that after a change to the
// library only the events whose meaning has changed are counted again.
import type { Database } from '#core/foundation/db/database.ts'
import type { Attribution, Reference } from './attribution.ts'
import type { EventRow } from './events.ts'

/** Raise it whenever events come to be counted differently, so that all of them are counted again. */
export const RULES = '1'

/** Every answer that counting may need about such an event, whatever its time. */
function meaningOf(reference: Reference, attribution: Attribution): string {
  const { kind, name, skill_uid } = reference
  const overTime = (each: Reference) =>
    [...attribution.renamedAt(name), Infinity]
      .map((at) => [at, attribution.skillOf({ ...each, at })])
      // Most renames change nothing about whom a name meant.
      .filter(([, uid], index, all) => index === all.length - 1 || uid !== all[index + 1]?.[1])
  return JSON.stringify([
    RULES,
    overTime(reference),
    (kind === 'read' || kind === 'edit') && attribution.byPlace(reference),
    kind === 'user' && attribution.byName(name),
    // A call takes its skill and its status from the server's report of it.
    kind === 'served' && attribution.current(skill_uid),
    kind === 'mcp' && overTime({ ...reference, skill_uid: null, status: 'ok' }),
  ])
}

interface ReferenceRow {
  id: number
  reference: string
  meaning: string
}

/** Call it inside a write transaction. */
export function referenceId(db: Database, event: EventRow, attribution: Attribution): number {
  const { tool, kind, status, name, path, real_path, skill_uid } = event
  const reference = JSON.stringify({ tool, kind, status, name, path, real_path, skill_uid })
  const known = db.get<{ id: number }>('SELECT id FROM sm_references WHERE reference = ?', reference)
  const add = 'INSERT INTO sm_references (reference, meaning) VALUES (?, ?)'
  return known?.id ?? Number(db.run(add, reference, meaningOf(event, attribution)).lastInsertRowid)
}

const allReferences = (db: Database) =>
  db
    .all<ReferenceRow>('SELECT * FROM sm_references')
    .map((row) => ({ ...row, reference: JSON.parse(row.reference) as Reference }))

/** The last answer in the second part of a meaning is the one that holds today. */
const OF_SKILLS = `SELECT id, meaning ->> '$[1][#-1][1]' AS uid FROM sm_references
  WHERE uid IN (SELECT value FROM json_each(?)) AND reference ->> 'status' != 'failed' ORDER BY id`

/** The ways in which these skills are referred to, but for failed loads. Count the uses first. */
export const referencesTo = (db: Database, uids: string[]): { id: number; uid: string }[] =>
  db.all(OF_SKILLS, JSON.stringify(uids))

/** Those that mean something else by now, each with its new meaning. */
export const changedReferences = (
  db: Database,
  attribution: Attribution,
): Omit<ReferenceRow, 'reference'>[] =>
  allReferences(db).flatMap(({ id, reference, meaning: stored }) => {
    const meaning = meaningOf(reference, attribution)
    return meaning === stored ? [] : { id, meaning }
  })
