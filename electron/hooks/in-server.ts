import { join } from 'node:path'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import { HOOKS } from '#core/foundation/clients/all-hooks.ts'
import { openExistingDatabase, schemaVersion } from '#core/foundation/db/database.ts'
import { LATEST_FORMAT } from '#core/foundation/db/latest-format.ts'
import { stampOf, targetAt } from '#core/foundation/disk/locate.ts'
import { servePromptLine } from '#core/features/connections/prompt-line.ts'
import { NEEDS_PROCESS, replyText, replyTo } from './answer.ts'
import { callIn, placeOf, type HookPlace } from './call.ts'
import { senderOf } from './events.ts'

function stampAt(file: string): string | undefined {
  const stats = targetAt(file)
  return stats && stampOf(stats)
}

async function answerInServer(input: Uint8Array, place: HookPlace): Promise<string | undefined> {
  const { registeredFor, paths } = place
  const call = await callIn(input, place)
  if (call?.moment !== 'prompt' || senderOf(call.payload, registeredFor) !== registeredFor) return undefined
  // As a hook's process does. The server's own connection may be to a file that has since been replaced.
  const db = openExistingDatabase(paths)
  try {
    if (!db || schemaVersion(db) !== LATEST_FORMAT) return undefined
    const ctx = { env: process.env, paths, db, now: Date.now }
    const reply = await replyTo(call, ctx, registeredFor, { mayRun: false })
    if (reply === NEEDS_PROCESS) return undefined
    return reply ? replyText(reply) : ''
  } finally {
    db?.close()
  }
}

/**
 * Lets the MCP server answer its client's prompt hook. It runs no skill and records no use on this way in, and after an
 * upgrade it leaves every prompt to the new program.
 */
export function servePrompts(tool: string, programs: string): void {
  if (WINDOWS || !HOOKS.get(tool)?.asksServer) return
  const [place, own] = [placeOf(tool, programs), stampAt(join(programs, 'hook.cjs'))]
  servePromptLine(place.paths, tool, async (program, input) =>
    stampAt(program) === own ? answerInServer(input, place) : undefined,
  ).catch((error: unknown) => console.error("Prompts are left to the hook's own process:", error))
}
