import { existsSync, writeSync } from 'node:fs'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import { USUAL_HOOKS, type Hooks } from '#core/foundation/clients/common/hooks.ts'
import { HOOKS } from '#core/foundation/clients/all-hooks.ts'
import type { LightContext } from '#core/foundation/context/context.ts'
import { isBusy } from '#core/foundation/db/damage.ts'
import { openExistingDatabase, schemaVersion } from '#core/foundation/db/database.ts'
import { LATEST_FORMAT } from '#core/foundation/db/latest-format.ts'
import { text } from '#core/foundation/transcripts/json.ts'
import { hasRunnables } from '#core/kernel/manifests/stored.ts'
import { mirrorCopies } from '#core/kernel/reading/mirror-copies.ts'
import { recordHookUse } from '#core/services/usage/live.ts'
import { hasCards, loadedSkills } from '#core/features/agents/loaded-skills.ts'
import { scanIfDue, startScan } from '#core/features/connections/scan-clock.ts'
import type { HookCall } from './call.ts'
import { conversationOf, folderOf, senderOf } from './events.ts'

/** Only a hook's own process runs a skill. Nothing has been said or noted when this is the answer. */
export const NEEDS_PROCESS = {}

/** Each moment loads only its own code. */
export async function replyTo(
  { event, moment, payload, attempts, failure, mayLoseCards, written, programs }: HookCall,
  ctx: LightContext,
  tool: string,
  { mayRun = true } = {},
): Promise<object | undefined> {
  const { tell, deny, reloadSkills }: Pick<Hooks, 'tell' | 'deny' | 'reloadSkills'> =
    HOOKS.get(tool) ?? USUAL_HOOKS
  const telling = (...parts: string[]): object | undefined =>
    parts.some(Boolean) ? tell(parts.filter(Boolean).join('\n\n'), event, moment) : undefined
  const audienceOf = async () =>
    new (await import('#core/features/agents/audience.ts')).Audience(ctx, tool, folderOf(payload))
  const toldOf = async () =>
    new (await import('#core/features/agents/told.ts')).Told(ctx, conversationOf(payload))
  const adviceDue = async (): Promise<string[]> => {
    const loaded = await loadedSkills(ctx, tool, payload)
    const pointers =
      loaded.length > 0 && ctx.db.get('SELECT 1 FROM sm_pins')
        ? (await import('#core/features/agents/point-to-pins.ts')).pointToPins(ctx, folderOf(payload), loaded)
        : []
    const loads = loaded.filter(hasCards)
    if (loads.length === 0 && !failure) return pointers
    const { CardDelivery } = await import('#core/features/agents/deliver-cards.ts')
    const delivery = new CardDelivery(await audienceOf(), await toldOf(), payload, programs)
    return [...pointers, failure ? await delivery.forFailure(failure) : '', await delivery.forLoads(loads)]
  }
  const keptCards =
    mayLoseCards &&
    (written.length > 0 || mirrorCopies(ctx).size > 0) &&
    (await import('#core/features/agents/keep-cards.ts')).keepWorktreeCards(ctx, written)
  switch (moment) {
    case 'start': {
      const { topList } = await import('#core/features/agents/top.ts')
      const { enterWorktree } = await import('#core/features/agents/enter-worktree.ts')
      const linked = await enterWorktree(ctx, folderOf(payload), programs)
      await scanIfDue(ctx, programs)
      const [top, told] = [topList(await audienceOf()), await toldOf()]
      if (payload.source !== 'resume') told.forget()
      told.add(top.skills.map(({ id }) => id))
      const reply = telling(top.text)
      return linked && reloadSkills ? reloadSkills(reply, event) : reply
    }
    case 'prompt': {
      const { suggestionsFor } = await import('#core/features/agents/suggest.ts')
      const [audience, prompt] = [await audienceOf(), text(payload.prompt) ?? '']
      const routed =
        hasRunnables(ctx) || audience.pinned.values().some(({ manifest }) => manifest)
          ? (await import('#core/features/runnable/routing/prompt.ts')).routePrompt(audience, prompt)
          : undefined
      if (routed?.runs && !mayRun) return NEEDS_PROCESS
      const suggestions = suggestionsFor(audience, prompt, programs, await toldOf())
      const advice = await adviceDue()
      return telling(routed ? await routed.answer(suggestions) : suggestions, ...advice)
    }
    case 'use':
      return telling(...(await adviceDue()))
    case 'beforeTool': {
      const { objectionAmong } = await import('#core/features/agents/guard.ts')
      const objection = objectionAmong(ctx, attempts)
      return objection === undefined ? undefined : deny(objection)
    }
    case 'stop': {
      const { readNewUses } = await import('#core/features/agents/catch-up.ts')
      const { rememberContextWindow } = await import('#core/features/agents/context-window.ts')
      rememberContextWindow(ctx, tool, payload)
      await readNewUses(ctx, programs, text(payload.transcript_path)).finally(() =>
        (keptCards ? startScan : scanIfDue)(ctx, programs),
      )
      return undefined
    }
    default:
      return undefined
  }
}

/** What a hook writes besides uses is upkeep, which a later one makes up for. */
function ignoreBusy(error: unknown): undefined {
  if (!isBusy(error)) throw error
}

/** Nothing, unless the library is in this version's format. */
async function openLibrary({ paths, programs }: HookCall): Promise<LightContext | undefined> {
  const db = openExistingDatabase(paths)
  if (!db) return undefined
  const ctx = { env: process.env, paths, db, now: Date.now }
  const found = schemaVersion(db)
  if (found === LATEST_FORMAT) return ctx
  if (found === 0 || found > LATEST_FORMAT) return undefined
  await (await import('./upgrade.ts')).awaitMigration(ctx, programs, found)
  return schemaVersion(db) === LATEST_FORMAT ? ctx : undefined
}

/** PowerShell may pass a program's output through an old code page, which only ASCII survives. */
export function replyText(reply: object): string {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`
  return WINDOWS ? JSON.stringify(reply).replaceAll(/[^ -~]/g, escaped) : JSON.stringify(reply)
}

export async function answer(call: HookCall): Promise<void> {
  const { registeredFor, payload, paths } = call
  const tool = senderOf(payload, registeredFor)
  const ctx = await openLibrary(call)
  if (!ctx) {
    // The library is being created or migrated, or soon will be.
    if (existsSync(paths.database)) recordHookUse({ paths, now: Date.now }, tool, payload)
    return
  }
  // A client that runs another's hooks may have its own as well, which then do the work.
  if (tool !== registeredFor && ctx.db.get('SELECT 1 FROM sm_connections WHERE tool = ?', tool)) return

  // The reply goes first, so that a database too busy to write to cannot cost the agent its answer.
  const reply = await replyTo(call, ctx, tool).catch(ignoreBusy)
  if (reply) writeSync(1, replyText(reply))
  recordHookUse(ctx, tool, payload)
}
