import { DEFAULT_SETTINGS, type Settings } from '#shared/model/app.ts'
import type { Context, LightContext } from './context.ts'
import { readMeta, writeMeta } from './storage/database.ts'

export function readSettings(ctx: LightContext): Settings {
  return { ...DEFAULT_SETTINGS, ...(JSON.parse(readMeta(ctx.db, 'settings') ?? '{}') as Partial<Settings>) }
}

export function writeSettings(ctx: Context, changes: Partial<Settings>): Settings {
  const given = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined))
  return ctx.db.write(() => {
    const settings = { ...readSettings(ctx), ...given }
    writeMeta(ctx.db, 'settings', JSON.stringify(settings))
    return settings
  })
}
