import { join } from 'node:path'
import { message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { claudeFolder } from '#core/foundation/disk/paths.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { readRuleFor, readRules } from '#core/kernel/tools/claude-code.ts'
import { SettingsFile } from './settings-file.ts'
import { permissionEntries } from './wiring.ts'
import { forgetSettled, markSettled } from '#core/kernel/records/settled-rows.ts'

/** Starts the key that records one rule as ours. */
const ADDED = 'read-rule:'

const settingsFile = (ctx: Context): string => join(claudeFolder(ctx), 'settings.json')

/** The read permission alone, for someone who links skills without connecting. */
export function allowReading(draft: Draft): void {
  const file = new SettingsFile(draft, settingsFile(draft.ctx))
  const missing = permissionEntries(readRules(draft.ctx)).filter((entry) => file.find(entry) === undefined)
  if (missing.length === 0) return
  for (const entry of missing) {
    file.add(entry)
    markSettled(draft, ADDED + String(entry.value))
  }
  file.save(file.edited, missing, 'added')
  draft.consent('consent.allowRead', { path: file.path })
}

/** Takes away the rules that `allowReading` added. Call it after disconnecting, which restores the file as it was then. */
export function withdrawReading(draft: Draft): void {
  const { ctx } = draft
  const keys = ctx.db.all<{ key: string }>('SELECT key FROM sm_settled WHERE key GLOB ?', `${ADDED}*`)
  for (const key of keys) forgetSettled(draft, key)
  const text = textIfAny(settingsFile(ctx)) ?? ''
  // Rules from another machine have no record here, but only we name the library.
  const unrecorded = text.includes(readRuleFor(ctx, ctx.paths.skills)) ? readRules(ctx) : []
  const rules = keys.length > 0 ? keys.map(({ key }) => key.slice(ADDED.length)) : unrecorded
  if (!rules.some((rule) => text.includes(rule))) return

  const file = new SettingsFile(draft, settingsFile(ctx))
  const present = permissionEntries(rules).filter((entry) => file.find(entry) !== undefined)
  const isOurs = keys.length > 0 || present.some(({ value }) => value === readRuleFor(ctx, ctx.paths.skills))
  if (!isOurs || present.length === 0) return
  for (const entry of present) file.remove(entry, {})
  file.save(file.edited, present, 'removed')
}

export function planAllowRead(draft: Draft): void {
  draft.summary = message('op.allowRead')
  allowReading(draft)
}
