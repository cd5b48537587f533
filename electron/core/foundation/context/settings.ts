import { DEFAULT_SETTINGS, type Settings } from '#shared/model/app.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import type { Context, LightContext } from './context.ts'

export function readSettings(ctx: LightContext): Settings {
  return { ...DEFAULT_SETTINGS, ...(JSON.parse(readMeta(ctx.db, 'settings') ?? '{}') as Partial<Settings>) }
}

/** The default agent is stored along with any other setting, so its being there shows no choice. */
export const hasChosenAgent = (ctx: LightContext): boolean =>
  readSettings(ctx).testAgent !== DEFAULT_SETTINGS.testAgent || readMeta(ctx.db, 'agent_chosen') === 'yes'

export function writeSettings(ctx: Context, changes: Partial<Settings>): Settings {
  const given = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined))
  return ctx.db.write(() => {
    const settings = { ...readSettings(ctx), ...given }
    writeMeta(ctx.db, 'settings', JSON.stringify(settings))
    if (changes.testAgent) writeMeta(ctx.db, 'agent_chosen', 'yes')
    return settings
  })
}
