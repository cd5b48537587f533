import fs from 'node:fs'
import Sqlite from 'better-sqlite3'

export function overwrite(file: string, position: number, length: number) {
  const descriptor = fs.openSync(file, 'r+')
  fs.writeSync(descriptor, Buffer.alloc(length, 0xa5), 0, length, position)
  fs.closeSync(descriptor)
}

/** Ruins a table's first page, so that the file still opens and only a query of that table fails. */
export function ruinTable(file: string, table: string) {
  const db = new Sqlite(file)
  db.pragma('wal_checkpoint(TRUNCATE)')
  const size = Number(db.pragma('page_size', { simple: true }))
  const page = Number(db.prepare('SELECT rootpage FROM sqlite_master WHERE name = ?').pluck().get(table))
  db.close()
  overwrite(file, (page - 1) * size, size)
}
