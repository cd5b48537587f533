import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { LightContext } from '#core/foundation/context/context.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'

const SCAN_EVERY_MS = 10 * 60_000

// A file's time, because a write to the database would make an open window fetch everything again.
const stampFile = ({ paths }: LightContext): string => join(paths.state, 'scanned')

export const markScanned = (ctx: LightContext): void => writeFileSync(stampFile(ctx), String(Date.now()))

/** Starts a full scan that the agent does not wait for. */
export async function startScan(ctx: LightContext, programs: string): Promise<{ exitCode: number | null }> {
  markScanned(ctx)
  const { startInBackground } = await import('#core/foundation/processes/start.ts')
  const scan = [process.execPath, join(programs, 'cli.cjs'), 'scan', '--no-community', '--background']
  return startInBackground(scan, { cwd: ctx.paths.root })
}

export async function scanIfDue(ctx: LightContext, programs: string): Promise<void> {
  if (Date.now() - (entryAt(stampFile(ctx))?.mtimeMs ?? 0) >= SCAN_EVERY_MS) await startScan(ctx, programs)
}
