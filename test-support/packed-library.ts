// A home folder with its library as text: it can be read in a diff, and unpacked at any path.
import { hash } from 'node:crypto'
import fs from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import Sqlite from 'better-sqlite3'
import type { Core } from '#core/index.ts'
import type { Home } from './home.ts'

export const LIBRARY_FIXTURES = fileURLToPath(new URL('./fixtures/libraries', import.meta.url))

const HOME = '{{home}}'
const DATABASE = '.skills-manager/skills-manager.db'
const SNAPSHOTS = '.skills-manager/state/snapshots.db'
/** Dumped apart, or made again on use. The launcher names this machine's programs. */
const LEFT_OUT = /\.db(?:-\w+)?$|^\.skills-manager\/state\/(?:bin|cache|sync|scanned|database-backups)\b/

type Content = { text: string } | { base64: string }
type Entry = { link: string } | { folder: true } | (Content & { mode: number })

function contentOf(bytes: Buffer): Content {
  const text = bytes.toString()
  return Buffer.from(text).equals(bytes) ? { text } : { base64: bytes.toString('base64') }
}

const bytesOf = (content: Content) =>
  'text' in content ? Buffer.from(content.text) : Buffer.from(content.base64, 'base64')

function filesIn(home: Home, folder = ''): [string, Entry][] {
  return home.list(folder).flatMap((name): [string, Entry][] => {
    const path = join(folder, name)
    const stats = fs.lstatSync(home.path(path))
    if (LEFT_OUT.test(path)) return []
    if (stats.isSymbolicLink()) return [[path, { link: fs.readlinkSync(home.path(path)) }]]
    if (stats.isDirectory()) return [[path, { folder: true }], ...filesIn(home, path)]
    return [[path, { mode: stats.mode & 0o777, ...contentOf(fs.readFileSync(home.path(path))) }]]
  })
}

function dump(db: Sqlite.Database): string {
  const column = (sql: string, ...values: string[]) =>
    db
      .prepare<string[], string>(sql)
      .pluck()
      .all(...values)
  const rows = column("SELECT name FROM sqlite_master WHERE type = 'table'").flatMap((table) => {
    const quoted = column('SELECT name FROM pragma_table_info(?)', table).map((name) => `quote("${name}")`)
    return column(
      `SELECT 'INSERT INTO ${table} VALUES (' || concat_ws(', ', ${quoted.join()}) || ')' FROM ${table}`,
    )
  })
  const schema = column("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL AND type != 'trigger'")
  const triggers = column("SELECT sql FROM sqlite_master WHERE type = 'trigger'")
  return `${[...schema, ...rows, ...triggers].join(';\n')};\n`
}

/** What a person sees of a library, in fields that every version has. */
export async function lookAt(call: Core['call']) {
  await call('app.scan', {})
  const skills: Record<string, unknown> = {}
  for (const { id, kind, protection, tags, pinned } of await call('skills.list', {})) {
    const history = (await call('history.list', { id })).map(({ iteration, at, author }) => [
      iteration,
      at,
      author,
    ])
    const cards = (await call('cards.list', { id })).map(({ title }) => title)
    skills[id] = { kind, protection, tags, pinned, history, cards }
  }
  return {
    skills,
    presets: (await call('presets.list', {})).map(({ name, listed }) => [name, listed.toSorted()]),
    targets: (await call('targets.status', {})).flatMap(({ tool, entries }) =>
      entries.map(({ name, state }) => [tool, name, state]),
    ),
    trash: (await call('trash.list', {})).map(({ id, skill }) => [id, skill]),
    review: (await call('review.list', {})).map(({ kind, skill }) => [kind, skill]),
    log: (await call('log.list', {})).map(({ id, state, canUndo }) => [id, state, canUndo]),
  }
}

/** By file name. */
export function pack(home: Home, seen: object): Record<string, string> {
  const [db, snapshots] = [new Sqlite(home.path(DATABASE)), new Sqlite(home.path(SNAPSHOTS))]
  db.exec("DELETE FROM sm_meta WHERE key LIKE '%node%'")
  const blobs = snapshots.prepare<[], { hash: string; bytes: Buffer }>('SELECT * FROM blobs').all()
  const lines = (entries: [string, unknown][]) =>
    entries.map((entry) => `${JSON.stringify(entry)}\n`).join('')
  const texts = {
    'database.sql': dump(db),
    'snapshots.jsonl': lines(blobs.map((blob) => [blob.hash, contentOf(blob.bytes)])),
    'files.jsonl': lines(filesIn(home)),
    'seen.jsonl': lines(Object.entries(seen)),
  }
  for (const each of [db, snapshots]) each.close()
  return Object.fromEntries(
    Object.entries(texts).map(([name, text]) => [name, text.replaceAll(home.root, HOME)]),
  )
}

/** Returns what the version that wrote it saw. */
export function unpack(name: string, home: Home): Record<string, unknown> {
  const read = (file: string) =>
    fs.readFileSync(join(LIBRARY_FIXTURES, name, file), 'utf8').replaceAll(HOME, home.root)
  const entries = <Value>(file: string) =>
    read(file)
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line) as [string, Value])

  for (const [path, entry] of entries<Entry>('files.jsonl')) {
    if ('link' in entry) home.link(path, entry.link)
    else if ('folder' in entry) home.mkdir(path)
    else fs.chmodSync(home.write(path, bytesOf(entry)), entry.mode)
  }

  let sql = read('database.sql')
  const snapshots = new Sqlite(home.path(SNAPSHOTS))
  snapshots.exec('BEGIN; CREATE TABLE blobs (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL)')
  for (const [key, content] of entries<Content>('snapshots.jsonl')) {
    // A tool's settings file names the home, so here it has another hash.
    const bytes = bytesOf(content)
    sql = sql.replaceAll(key, hash('sha256', bytes))
    snapshots.prepare('INSERT INTO blobs VALUES (?, ?)').run(hash('sha256', bytes), bytes)
  }
  snapshots.exec('COMMIT').close()
  new Sqlite(home.path(DATABASE)).exec(`PRAGMA journal_mode = WAL; BEGIN; ${sql} COMMIT`).close()
  return Object.fromEntries(entries('seen.jsonl'))
}
