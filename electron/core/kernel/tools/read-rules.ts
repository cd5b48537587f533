import { findClient } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { fields, list } from '#core/foundation/transcripts/json.ts'
import { SETTINGS_ON_DISK } from './client-settings.ts'

/** The rules that the tool still needs, to read the files of linked skills without asking. Most tools need none. */
export function missingReadRules(ctx: Context, tool: string): string[] {
  const permission = findClient(tool)?.readPermission
  if (!permission) return []
  const allowed = permission.list.reduce<unknown>(
    (inner, key) => fields(inner)[key],
    SETTINGS_ON_DISK.json(permission.file(ctx)),
  )
  return permission.rules(ctx).filter((rule) => !list(allowed).includes(rule))
}
