// A backup is up to a day old, and the disk cannot say whose a link is or which text was approved. So each
// operation also leaves its outcome in a file, to be replayed on top of a backup.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Settings } from '#shared/model/app.ts'
import type { Change } from '#shared/model/plan.ts'
import { writeMeta, type Database } from '#core/foundation/db/database.ts'
import type { SkillRecord, SkillRow } from '#core/foundation/db/rows.ts'
import { setAside } from '#core/foundation/db/set-aside.ts'
import { errorCode, listFolder } from '#core/foundation/disk/locate.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'
import { replaceFile } from '#core/foundation/disk/replace.ts'
import { recordOf } from '#core/kernel/skills/skills.ts'
import type { Draft } from './draft.ts'
import { markUndone, type OperationRow } from './journal.ts'
import { applyRowChange, type RowChange, type Values } from './row-changes.ts'

interface TrailEntry {
  operation: OperationRow
  alsoUndoes?: number[]
  changes: Change[]
  rows: RowChange[]
  /** As it left them, and with those that scans had found since the operation before. */
  skills: SkillRecord[]
  iterations: Values[]
  /** Rows that changed outside any operation, between this one and the next. */
  afterwards?: RowChange[]
}

const trailFolder = (paths: Paths): string => join(paths.databaseBackups, 'operations')
const fileOf = (paths: Paths, operation: number): string => join(trailFolder(paths), `${operation}.json`)

/** The numbers of the operations on record, in order. */
export const listTrail = (paths: Paths): number[] =>
  listFolder(trailFolder(paths))
    .flatMap(({ name }) => (/^\d+\.json$/.test(name) ? Number.parseInt(name) : []))
    .sort((a, b) => a - b)

export const trailBefore = (paths: Paths, operation: number): string[] =>
  listTrail(paths).flatMap((id) => (id < operation ? fileOf(paths, id) : []))

function entryFor(
  { ctx: { db, paths }, alsoUndoes, changes, rows, touched, concerned }: Draft,
  id: number,
): TrailEntry | undefined {
  const operation = db.get<OperationRow>('SELECT * FROM sm_operations WHERE id = ?', id)
  const previous = listTrail(paths).at(-1) ?? 0
  const since = db.get<{ at: number }>('SELECT at FROM sm_operations WHERE id = ?', previous)
  const setsSkill = ({ table, kind }: RowChange): boolean => table === 'sm_skills' && kind !== 'delete'
  const uids = JSON.stringify([...touched, ...rows.filter(setsSkill).map(({ key }) => key.uid)])
  // Without its record, a found skill would get a new uid from the next scan, and lose its switches.
  const skills = db.all<SkillRow>(
    `SELECT * FROM sm_skills
     WHERE uid IN (SELECT value FROM json_each(?)) OR (added_at >= ? AND kind IN ('library', 'linked'))
       OR (kind = 'found' AND uid IN (SELECT value FROM json_each(?)))`,
    uids,
    since?.at ?? 0,
    JSON.stringify([...concerned]),
  )
  const iterations = db.all<Values>(
    "SELECT * FROM sm_iterations WHERE at >= ? AND (author = 'outside' OR skill_uid IN (SELECT value FROM json_each(?)))",
    since?.at ?? 0,
    uids,
  )
  const others = rows.filter((row) => !setsSkill(row))
  return (
    operation && { operation, alsoUndoes, changes, rows: others, skills: skills.map(recordOf), iterations }
  )
}

/** Call under the lock, once the operation counts. */
export function keepTrail(draft: Draft, operation: number): void {
  const { paths } = draft.ctx
  try {
    mkdirSync(trailFolder(paths), { recursive: true })
    writeFileSync(fileOf(paths, operation), JSON.stringify(entryFor(draft, operation)))
  } catch {
    // The operation has happened, and must not be reported as failed for want of a spare record.
  }
}

const readEntry = (paths: Paths, id: number): TrailEntry =>
  JSON.parse(readFileSync(fileOf(paths, id), 'utf8')) as TrailEntry

/** Call under the lock, for rows that no operation changed and that the disk could not give back. */
export function extendTrail(paths: Paths, rows: RowChange[]): void {
  const id = listTrail(paths).at(-1) ?? 0
  try {
    const entry = readEntry(paths, id)
    const afterwards = [...(entry.afterwards ?? []), ...rows]
    replaceFile(fileOf(paths, id), JSON.stringify({ ...entry, afterwards }), 0o600)
  } catch {
    // As in `keepTrail`.
  }
}

const settingsFile = (paths: Paths): string => join(paths.databaseBackups, 'settings.json')

/** No operation changes the settings, yet a restore must not bring back a model or a cost cap that was given up. */
export function keepSettings(paths: Paths, settings: Settings): void {
  try {
    mkdirSync(paths.databaseBackups, { recursive: true })
    replaceFile(settingsFile(paths), JSON.stringify(settings), 0o600)
  } catch {
    // As in `keepTrail`.
  }
}

export function restoreSettings(db: Database, paths: Paths): void {
  try {
    writeMeta(db, 'settings', JSON.stringify(JSON.parse(readFileSync(settingsFile(paths), 'utf8'))))
  } catch {
    // They were never changed, or their copy is damaged too. Those of the backup stay.
  }
}

function upsert(db: Database, table: string, row: object): void {
  const columns = Object.keys(row)
  db.run(
    `INSERT INTO ${table} (${columns.join()}) VALUES (${columns.map((column) => `@${column}`).join()})
     ON CONFLICT DO UPDATE SET ${columns.map((column) => `${column} = excluded.${column}`).join()}`,
    row,
  )
}

function replay(
  db: Database,
  { operation, alsoUndoes = [], changes, rows, skills, iterations, afterwards = [] }: TrailEntry,
): void {
  upsert(db, 'sm_operations', operation)
  const entry = JSON.stringify({ steps: [], changes, touched: [] })
  upsert(db, 'sm_journal', { operation: operation.id, entry })
  markUndone(db, [operation.undoes, ...alsoUndoes])
  for (const row of [...rows, ...afterwards]) applyRowChange(db, row)
  for (const skill of skills) upsert(db, 'sm_skills', skill)
  for (const iteration of iterations) upsert(db, 'sm_iterations', iteration)
}

/** A backup may have been made between its last operation and what followed that. */
function replayAfterwards(db: Database, paths: Paths, id: number): void {
  try {
    db.write(() => {
      for (const row of readEntry(paths, id).afterwards ?? []) applyRowChange(db, row)
    })
  } catch {
    // The backup has the operation itself, so its record may be gone or damaged.
  }
}

/** Call inside a write transaction. It changes rows only: the disk already is as these operations left it. */
export function replayTrail(
  db: Database,
  paths: Paths,
  after: number,
  now: number,
): { replayed: number[]; lost: number } {
  replayAfterwards(db, paths, after)
  const later = listTrail(paths).filter((id) => id > after)
  const replayed = later.filter((id) => {
    const text = readFileSync(fileOf(paths, id), 'utf8')
    try {
      db.write(() => replay(db, JSON.parse(text) as TrailEntry))
      return true
    } catch (error) {
      if (/^SQLITE_(?:FULL|IOERR|NOMEM)/.test(errorCode(error) ?? '')) throw error
      // Left there, it would stand for the next operation to be given its number.
      setAside(paths, fileOf(paths, id), now, 'move')
      return false
    }
  })
  return { replayed, lost: later.length - replayed.length }
}
