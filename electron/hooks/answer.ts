import { Audience } from '#core/agents/audience.ts'
import { rememberContextWindow } from '#core/agents/client-settings.ts'
import { objectionAmong } from '#core/agents/guard.ts'
import { scanIfDue } from '#core/agents/scan-clock.ts'
import { suggestionsFor } from '#core/agents/suggest.ts'
import { topList } from '#core/agents/top.ts'
import type { Attempt } from '#core/agents/attempts.ts'
import type { Paths } from '#core/paths.ts'
import { openExistingDatabase } from '#core/storage/database.ts'
import { text, type Fields } from '#core/usage/clients/json.ts'
import { recordHookUse } from '#core/usage/live.ts'
import { contextReply, denialReply, folderOf, isFromCursor, MOMENTS } from './events.ts'

export interface HookCall {
  /** The tool whose settings the hook is in. */
  registeredFor: string
  event: string
  payload: Fields
  attempts: Attempt[]
  paths: Paths
  programs: string
}

export async function answer({
  registeredFor,
  event,
  payload,
  attempts,
  paths,
  programs,
}: HookCall): Promise<object | undefined> {
  const db = openExistingDatabase(paths)
  if (!db) return undefined
  const ctx = { env: process.env, paths, db, now: Date.now }
  // Cursor also runs Claude Code's hooks. If it has its own, they do the work.
  const tool = isFromCursor(payload) ? 'cursor' : registeredFor
  if (tool !== registeredFor && db.get("SELECT 1 FROM sm_connections WHERE tool = 'cursor'")) return undefined
  const telling = (context: string): object | undefined =>
    context ? contextReply(tool, event, context) : undefined

  switch (MOMENTS[event]) {
    case 'start':
      await scanIfDue(ctx, programs)
      return telling(topList(new Audience(ctx, tool, folderOf(payload))).text)
    case 'prompt':
      return telling(suggestionsFor(new Audience(ctx, tool, folderOf(payload)), text(payload.prompt) ?? ''))
    case 'beforeTool': {
      const objection = objectionAmong(ctx, attempts)
      return objection === undefined ? undefined : denialReply(tool, objection)
    }
    case 'use':
      recordHookUse(ctx, tool, payload)
      return undefined
    default: {
      const { readNewUses } = await import('#core/agents/catch-up.ts')
      rememberContextWindow(ctx, payload)
      await readNewUses(ctx, programs).finally(() => scanIfDue(ctx, programs))
      return undefined
    }
  }
}
