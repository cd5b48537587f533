// Results that are slow to work out, kept in a file that may be lost at any time.
import { mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { errorCode, isReadable, stampOf, targetAt } from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import type { Context } from './context.ts'

const LARGEST_BYTES = 200_000_000
const SEAL_LENGTH = 64

const fileOf = ({ paths }: Context, name: string): string => join(paths.state, 'cache', name)

/** Another build of the program may have other rules, and so other results. */
function sealOf({ programs }: Context, bytes: Buffer): string {
  const program = targetAt(join(programs, 'cli.cjs'))
  return hashOf(`${program && stampOf(program)} ${hashOf(bytes)}`)
}

/** `undefined` unless it is whole, and this build wrote it. */
export function recallBytes(ctx: Context, name: string): Buffer | undefined {
  const file = fileOf(ctx, name)
  const stored = isReadable(file) ? bytesIfAny(file, LARGEST_BYTES) : undefined
  const bytes = stored?.subarray(SEAL_LENGTH)
  return bytes && stored?.toString('latin1', 0, SEAL_LENGTH) === sealOf(ctx, bytes) ? bytes : undefined
}

export function rememberBytes(ctx: Context, name: string, bytes: Buffer): void {
  const file = fileOf(ctx, name)
  try {
    mkdirSync(dirname(file), { recursive: true })
    writeFileAtomic.sync(file, Buffer.concat([Buffer.from(sealOf(ctx, bytes)), bytes]), { fsync: false })
  } catch (error) {
    // On a full or read-only disk it is worked out again next time.
    if (errorCode(error) === undefined) throw error
  }
}

export function recall(ctx: Context, name: string): unknown {
  const bytes = recallBytes(ctx, name)
  return bytes && JSON.parse(bytes.toString())
}

export const remember = (ctx: Context, name: string, value: object): void =>
  rememberBytes(ctx, name, Buffer.from(JSON.stringify(value)))
