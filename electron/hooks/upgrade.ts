import { setTimeout } from 'node:timers/promises'
import type { LightContext } from '#core/foundation/context/context.ts'
import { schemaVersion } from '#core/foundation/db/database.ts'
import { startScan } from '#core/features/connections/scan-clock.ts'

/** Well within the 10 seconds that the tools give a hook. */
const PATIENCE_MS = 5000
const POLL_MS = 50

/** After an upgrade a hook may be the first to run. A scan migrates the library, and outlives a hook that gives up. */
export async function awaitMigration(ctx: LightContext, programs: string, found: number): Promise<void> {
  const scan = await startScan(ctx, programs)
  const deadline = Date.now() + PATIENCE_MS
  while (schemaVersion(ctx.db) === found && scan.exitCode === null && Date.now() < deadline)
    await setTimeout(POLL_MS)
}
