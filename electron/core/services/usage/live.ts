import { existsSync } from 'node:fs'
import { dirname, isAbsolute, join } from 'node:path'
import { HOOKS } from '#core/foundation/clients/all-hooks.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isBusy } from '#core/foundation/db/damage.ts'
import { selfAndParents } from '#core/foundation/disk/locate.ts'
import type { UsageEvent } from '#core/foundation/transcripts/event.ts'
import { text, type Fields } from '#core/foundation/transcripts/json.ts'
import { globalAliasOf, isGlobalAlias } from '#core/kernel/reading/global-aliases.ts'
import { hookEvents } from './hook-events.ts'
import { leaveForLater, storeUse } from './late-uses.ts'

/** Where the client would find a skill of this name. A hook is told the name alone. */
export function folderOfSkill(tool: string, payload: Fields, home: string, name: string): string | undefined {
  const cwd = text(payload.cwd) ?? ''
  const { skillFolders: owners = [], uses } = HOOKS.get(tool) ?? {}
  const around = isAbsolute(cwd) ? [...selfAndParents(cwd)] : []
  const places =
    findClient(tool)?.skillRules?.namesakes === 'project wins' ? [...around, home] : [home, ...around]
  const moved = uses?.ownFolder.exec(text(payload.transcript_path) ?? '')?.[0]
  const found = [
    ...(moved ? [moved] : []),
    ...places.flatMap((place) => owners.map((owner) => join(place, owner))),
  ]
    .map((folder) => join(folder, 'skills', name))
    .filter((folder) => existsSync(join(folder, 'SKILL.md')))
  // A skill with an alias leaves its name to the project's.
  return found.find((folder) => !isGlobalAlias(dirname(folder), globalAliasOf(name))) ?? found[0]
}

/** Without a database, uses are left in a file for the next scan. */
export type UseStore = Pick<Context, 'paths' | 'now'> & { db?: Context['db'] }

/** Stores what a hook's input says about skills, under the ids and turns that the transcript will give. */
export function recordHookUse({ db, ...ctx }: UseStore, tool: string, payload: Fields): void {
  const { home } = ctx.paths
  const events = hookEvents(tool, payload, home, ctx.now()).flatMap((event): UsageEvent[] => {
    const { kind, name, status } = event
    if (name === undefined || kind === 'mcp' || status === 'failed') return [event]
    const path = folderOfSkill(tool, payload, home, name)
    // What a person types may be any other command, or a shell variable. A plugin's skill goes by its name.
    return path === undefined && kind === 'user' && !name.includes(':') ? [] : [{ ...event, path }]
  })
  if (events.length === 0) return
  try {
    if (db) return storeUse({ ...ctx, db }, { tool, events })
  } catch (error) {
    if (!isBusy(error)) throw error
  }
  leaveForLater(ctx.paths, { tool, events })
}
