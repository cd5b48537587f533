// A hook cannot wait for a database that is busy or due for migration, so it leaves its events in a file.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { listFolder } from '#core/foundation/disk/locate.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import type { UsageEvent } from '#core/foundation/transcripts/event.ts'
import { parseFields } from '#core/foundation/transcripts/json.ts'
import { EventRecorder } from './events.ts'

interface HookUse {
  tool: string
  events: UsageEvent[]
}

const lateUsesFolder = ({ state }: Paths): string => join(state, 'late-uses')

export function storeUse(ctx: Pick<Context, 'db' | 'paths'>, { tool, events }: HookUse): void {
  const recorder = new EventRecorder(ctx)
  ctx.db.write(() => events.forEach((event) => recorder.record(tool, event, null)))
}

export function leaveForLater(paths: Paths, use: HookUse): void {
  const file = join(lateUsesFolder(paths), `${Date.now()}-${process.pid}`)
  mkdirSync(lateUsesFolder(paths), { recursive: true })
  writeFileSync(file, JSON.stringify(use))
  renameSync(file, `${file}.json`)
}

/** Call under the lock. Events have ids, so one that a crash makes us store twice counts once. */
export function storeLateUses(ctx: Context): void {
  const folder = lateUsesFolder(ctx.paths)
  for (const { name } of listFolder(folder)) {
    if (!name.endsWith('.json')) continue
    const file = join(folder, name)
    const { tool, events } = parseFields(readFileSync(file, 'utf8')) as Partial<HookUse>
    if (tool && events) storeUse(ctx, { tool, events })
    remove(file)
  }
}
