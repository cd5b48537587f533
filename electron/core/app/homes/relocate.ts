import { existsSync } from 'node:fs'
import { basename, join, relative, sep } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Context } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta, type Database } from '#core/foundation/db/database.ts'
import { isInside, realPath } from '#core/foundation/disk/locate.ts'
import { applyRowChange, primaryKeyOf, type Values } from '#core/kernel/journal/row-changes.ts'
import { SWITCH_KEY } from '#core/kernel/records/settled-rows.ts'
import {
  inOriginalHome,
  ORIGINAL_HOME,
  originalHome,
  type OriginalHome,
} from '#core/kernel/skills/original-home.ts'
import { overlapsLibrary } from '#core/kernel/tools/folders.ts'

export type Move = [from: string, to: string]

/** Set from the time a home is seen to have moved until its links have followed: the moves, as JSON. */
export const UNFOLLOWED_MOVES = 'unfollowed_moves'
/** Rows about folders outside a copied home, which stay the original's for as long as that exists. */
const LEFT_TO_ORIGINAL = 'left_to_original'

const PATH_COLUMNS = {
  sm_skills: ['path', 'given_path', 'project', 'source_url'],
  sm_trash: ['original_path'],
  sm_placements: ['dir'],
  sm_targets: ['project'],
  sm_pins: ['project'],
  sm_projects: ['path'],
  sm_worktrees: ['path', 'repository'],
  sm_merged: ['path'],
  sm_trial_projects: ['project'],
  sm_tools: ['global_dir'],
  sm_sources: ['url'],
  sm_notes: ['project'],
  sm_read_loads: ['path'],
  sm_troubles: ['path'],
  sm_sync: ['url'],
  sm_synced_skills: ['remote'],
  sm_synced_presets: ['remote'],
}
const JSON_COLUMNS = {
  sm_skills: ['origin'],
  sm_updates: ['origin'],
  sm_trash: ['skill'],
  sm_connections: ['files'],
  sm_trials: ['made'],
  sm_trial_projects: ['settings'],
}
const PLACE_COLUMNS = {
  sm_placements: 'dir',
  sm_targets: 'project',
  sm_pins: 'project',
  sm_trial_projects: 'project',
} as const

/** A path or a `file:` URL after the first of these moves that concerns it. Any other text stays as it is. */
export function afterMoves(text: string, moves: Move[]): string {
  const isUrl = text.startsWith('file://')
  for (const move of moves) {
    const spellings = isUrl
      ? [move.map((path) => pathToFileURL(path).href), move.map((path) => `file://${path}`)]
      : [move]
    for (const [from = '', to = ''] of spellings)
      if (text === from || text.startsWith(from + (isUrl ? '/' : sep))) return to + text.slice(from.length)
  }
  return text
}

function jsonAfterMoves(json: string, moves: Move[]): string {
  return json.replaceAll(/"(?:[^"\\]|\\.)*"/g, (quoted) =>
    JSON.stringify(afterMoves(JSON.parse(quoted) as string, moves)),
  )
}

/** Only the file has moved. What we wrote in it still reads as it did. */
function switchAfterMoves(key: string, moves: Move[]): string {
  if (!key.startsWith(SWITCH_KEY)) return key
  const written = JSON.parse(key.slice(SWITCH_KEY.length)) as { file: string }
  return SWITCH_KEY + JSON.stringify({ ...written, file: afterMoves(written.file, moves) })
}

function rewrite(db: Database, columns: Record<string, string[]>, change: (text: string) => string): void {
  for (const [table, names] of Object.entries(columns)) {
    for (const column of names) {
      const rows = db.all<{ text: string }>(
        `SELECT DISTINCT ${column} AS text FROM ${table} WHERE text != ''`,
      )
      const changed = rows.map(({ text }) => [text, change(text)]).filter(([from, to]) => from !== to)
      if (changed.length === 0) continue
      db.run(
        `UPDATE OR REPLACE ${table} SET ${column} = moved.value FROM json_each(?) AS moved WHERE ${table}.${column} = moved.key`,
        JSON.stringify(Object.fromEntries(changed)),
      )
    }
  }
}

function moveRows(db: Database, moves: Move[]): void {
  rewrite(db, PATH_COLUMNS, (text) => afterMoves(text, moves))
  rewrite(db, JSON_COLUMNS, (json) => jsonAfterMoves(json, moves))
  rewrite(db, { sm_settled: ['key'] }, (key) => switchAfterMoves(key, moves))
  // An interrupted operation must be reversed at the new place.
  const pending = db.all<{ operation: number; entry: string }>(
    "SELECT operation, entry FROM sm_journal JOIN sm_operations ON id = operation WHERE state = 'pending'",
  )
  for (const { operation, entry } of pending)
    db.run('UPDATE sm_journal SET entry = ? WHERE operation = ?', jsonAfterMoves(entry, moves), operation)
  // The journals of earlier operations name paths that are gone.
  db.run('UPDATE sm_operations SET undoable = 0')
}

type LeftRow = [table: keyof typeof PLACE_COLUMNS, row: Values]

const leftRows = (db: Database): LeftRow[] => JSON.parse(readMeta(db, LEFT_TO_ORIGINAL) || '[]') as LeftRow[]

function leaveToOriginal(db: Database, home: string, original: OriginalHome): void {
  const left = leftRows(db)
  for (const [table, column] of Object.entries(PLACE_COLUMNS) as [LeftRow[0], string][]) {
    for (const row of db.all<Values>(`SELECT * FROM ${table} WHERE ${column} != ''`)) {
      if (isInside(String(row[column]), home)) continue
      left.push([table, row])
      applyRowChange(db, { kind: 'delete', table, key: primaryKeyOf(table, row) })
    }
  }
  writeMeta(db, LEFT_TO_ORIGINAL, JSON.stringify(left))
  writeMeta(db, ORIGINAL_HOME, JSON.stringify(original))
}

/** Once the original is deleted, the links that it had outside its home are this one's to mend. */
function inheritFromOriginal({ db }: Context): void {
  for (const [table, values] of leftRows(db)) {
    const key = primaryKeyOf(table, values)
    const inverse = applyRowChange(db, { kind: 'put', table, key, values })
    // What has been set up there since is newer.
    if (inverse.kind === 'put') applyRowChange(db, inverse)
  }
  writeMeta(db, LEFT_TO_ORIGINAL, '')
  writeMeta(db, ORIGINAL_HOME, '')
  writeMeta(db, UNFOLLOWED_MOVES, readMeta(db, UNFOLLOWED_MOVES) || '[]')
}

/** The old home, if the library's `former` path has the same place in it as `now` has in `home`. */
function homeThatHeld(former: string, now: string, home: string): string | undefined {
  const ending = sep + relative(home, now)
  return isInside(now, home) && former.endsWith(ending) ? former.slice(0, -ending.length) : undefined
}

function followPlaces({ db, paths }: Context, now: Record<'root' | 'skills_folder' | 'home', string>): void {
  const skills = readMeta(db, 'skills_folder') ?? now.skills_folder
  const root = readMeta(db, 'root') ?? (skills === now.skills_folder ? now.root : join(skills, '..'))
  const lastHome = readMeta(db, 'home') ?? now.home
  // One library may serve several homes. A home has moved only if it took its library along, or the old one is gone.
  const home =
    (root === now.root ? undefined : homeThatHeld(root, now.root, now.home)) ??
    (existsSync(lastHome) ? now.home : lastHome)
  const places: Move[] = [
    [skills, now.skills_folder],
    [root, now.root],
    [home, now.home],
  ]
  const moves = places.filter(([from, to]) => from !== to)
  if (moves.length > 0) moveRows(db, moves)

  if (home !== now.home) {
    const earlier = JSON.parse(readMeta(db, UNFOLLOWED_MOVES) || '[]') as Move[]
    const chained = earlier.map(([from, to]): Move => [from, afterMoves(to, moves)])
    writeMeta(db, UNFOLLOWED_MOVES, JSON.stringify([...moves, ...chained]))
    const database = join(root, basename(paths.database))
    const isCopy = existsSync(database) && realPath(database) !== realPath(paths.database)
    if (isCopy) leaveToOriginal(db, now.home, { home, database })
  }
  for (const [key, value] of Object.entries(now)) writeMeta(db, key, value)
}

/**
 * After the library, the home or a tool's folder has moved or been copied, points the rows at the new place. Our
 * links keep their recorded target, so they are still known as ours and can be repointed.
 */
export function followMoves(ctx: Context): void {
  const { db, paths } = ctx
  const now = { root: paths.root, skills_folder: paths.skills, home: realPath(paths.home) }
  if (Object.entries(now).some(([key, path]) => readMeta(db, key) !== path))
    db.write(() => followPlaces(ctx, now))
  if (readMeta(db, ORIGINAL_HOME) && !originalHome(ctx)) db.write(() => inheritFromOriginal(ctx))

  // A folder that was moved and left a link behind, as when it joins someone's dotfiles.
  const isInOriginal = inOriginalHome(ctx)
  for (const { dir } of db.all<{ dir: string }>(
    'SELECT DISTINCT dir FROM sm_placements UNION SELECT path FROM sm_projects',
  )) {
    const real = realPath(dir)
    if (real !== dir && !overlapsLibrary(ctx, real) && !isInOriginal(real))
      db.write(() => moveRows(db, [[dir, real]]))
  }
}
