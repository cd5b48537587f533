import { join } from 'node:path'
import { message } from '#shared/messages.ts'
import type { Draft } from '../operations/draft.ts'
import { claudeFolder } from '../paths.ts'
import { readRules } from '../tools/claude-code.ts'
import { SettingsFile } from './settings-file.ts'
import { permissionEntries } from './wiring.ts'

/** The read permission alone, for someone who links skills without connecting. */
export function allowReading(draft: Draft): void {
  const file = new SettingsFile(draft, join(claudeFolder(draft.ctx), 'settings.json'))
  const missing = permissionEntries(readRules(draft.ctx)).filter((entry) => file.find(entry) === undefined)
  if (missing.length === 0) return
  for (const entry of missing) file.add(entry)
  file.save(file.edited, missing, 'added')
  draft.consent('consent.allowRead', { path: file.path })
}

export function planAllowRead(draft: Draft): void {
  draft.summary = message('op.allowRead')
  allowReading(draft)
}
