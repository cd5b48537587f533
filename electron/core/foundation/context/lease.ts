import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { errorCode } from '#core/foundation/disk/locate.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import type { Context } from './context.ts'

/**
 * A sign that a process is alive: a lock on an empty database of its own, which keeps nobody waiting. The system
 * frees it however the process ends, whereas a process id may come to belong to another program.
 */
export interface Lease {
  name: string
  release: () => void
}

const folderOf = (ctx: Context): string => join(ctx.paths.state, 'leases')

export const removeLease = (ctx: Context, name: string): void => remove(join(folderOf(ctx), name))

export function takeLease(ctx: Context): Lease {
  const name = crypto.randomUUID()
  mkdirSync(folderOf(ctx), { recursive: true })
  const connection = new Sqlite(join(folderOf(ctx), name))
  connection.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
  return {
    name,
    release: () => {
      connection.close()
      removeLease(ctx, name)
    },
  }
}

export function isLeaseHeld(ctx: Context, name: string): boolean {
  let connection: Sqlite.Database | undefined
  try {
    connection = new Sqlite(join(folderOf(ctx), name), { readonly: true, timeout: 0 })
    connection.pragma('schema_version')
    return false
  } catch (error) {
    return errorCode(error) === 'SQLITE_BUSY'
  } finally {
    connection?.close()
  }
}
