import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { LightContext } from '../context.ts'
import { entryAt } from '../disk/locate.ts'

const SCAN_EVERY_MS = 10 * 60_000

// A file's time, because a write to the database would make an open window fetch everything again.
const stampFile = ({ paths }: LightContext): string => join(paths.state, 'scanned')

export const markScanned = (ctx: LightContext): void => writeFileSync(stampFile(ctx), String(Date.now()))

export const isScanDue = (ctx: LightContext): boolean =>
  Date.now() - (entryAt(stampFile(ctx))?.mtimeMs ?? 0) > SCAN_EVERY_MS
