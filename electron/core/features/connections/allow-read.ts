import { message } from '#shared/messages.ts'
import { clientsThatAskToRead } from '#core/foundation/clients/names.ts'
import type { ReadPermission } from '#core/foundation/clients/common/client.ts'
import { listEntries } from '#core/foundation/clients/common/wiring.ts'
import { clientsWith } from '#core/foundation/clients/registry.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { forgetSettled, markSettled } from '#core/kernel/records/settled-rows.ts'
import { SettingsFile } from '#core/features/settings/settings-file.ts'

/** Starts the key that records one rule as ours. */
const ADDED = 'read-rule:'

/** The read permission alone, for someone who links skills without connecting. */
export function allowReading(draft: Draft): void {
  for (const { readPermission: permission } of clientsWith('readPermission')) {
    const file = new SettingsFile(draft, permission.file(draft.ctx))
    const missing = listEntries(permission.list, permission.rules(draft.ctx)).filter(
      (entry) => file.find(entry) === undefined,
    )
    if (missing.length === 0) continue
    for (const entry of missing) {
      file.add(entry)
      markSettled(draft, ADDED + String(entry.value))
    }
    file.save(file.edited, missing, 'added')
    draft.consent('consent.allowRead', { client: clientsThatAskToRead(), path: file.path })
  }
}

function removeRules(draft: Draft, permission: ReadPermission, recorded: string[]): void {
  const { ctx } = draft
  const text = textIfAny(permission.file(ctx)) ?? ''
  const libraryRule = permission.ruleFor(ctx, ctx.paths.skills)
  // Rules from another machine have no record here, but only we name the library.
  const unrecorded = text.includes(libraryRule) ? permission.rules(ctx) : []
  const rules = recorded.length > 0 ? recorded : unrecorded
  if (!rules.some((rule) => text.includes(rule))) return

  const file = new SettingsFile(draft, permission.file(ctx))
  const present = listEntries(permission.list, rules).filter((entry) => file.find(entry) !== undefined)
  const isOurs = recorded.length > 0 || present.some(({ value }) => value === libraryRule)
  if (!isOurs || present.length === 0) return
  for (const entry of present) file.remove(entry, {})
  file.save(file.edited, present, 'removed')
}

/** Takes away the rules that `allowReading` added. Call it after disconnecting, which restores the file as it was then. */
export function withdrawReading(draft: Draft): void {
  const keys = draft.ctx.db.all<{ key: string }>('SELECT key FROM sm_settled WHERE key GLOB ?', `${ADDED}*`)
  for (const key of keys) forgetSettled(draft, key)
  const recorded = keys.map(({ key }) => key.slice(ADDED.length))
  for (const { readPermission } of clientsWith('readPermission')) removeRules(draft, readPermission, recorded)
}

export function planAllowRead(draft: Draft): void {
  draft.summary = message('op.allowRead')
  allowReading(draft)
}
