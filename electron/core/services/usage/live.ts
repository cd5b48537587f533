// This runs inside a hook, so it and all that it imports must stay quick to load.
import { existsSync } from 'node:fs'
import { isAbsolute, join, sep } from 'node:path'
import {
  callEvents,
  isShell,
  resultEvents,
  skillName,
} from '#core/foundation/clients/claude-code/tool-calls.ts'
import type { Call } from '#core/foundation/clients/common/client.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isBusy } from '#core/foundation/db/damage.ts'
import { selfAndParents } from '#core/foundation/disk/locate.ts'
import type { Moment, UsageEvent } from '#core/foundation/transcripts/event.ts'
import { fields, text, type Fields } from '#core/foundation/transcripts/json.ts'
import { accessEvents, patchAccess } from '#core/foundation/transcripts/skill-files.ts'
import { leaveForLater, storeUse } from './late-uses.ts'

/** The clients whose hooks name the turn. Codex's hooks use Claude Code's names for tools and events. */
const TURN_FIELDS = new Map([
  ['claude-code', 'prompt_id'],
  ['codex', 'turn_id'],
])

const CODEX_MENTION = /(?<=^|\s)\$([a-z][\w-]{0,127})/g
const MAX_MENTIONS = 20

function typedNames(tool: string, payload: Fields): string[] {
  if (payload.hook_event_name === 'UserPromptExpansion') {
    const name = skillName(payload.command_name)
    return name === undefined ? [] : [name]
  }
  if (tool !== 'codex' || payload.hook_event_name !== 'UserPromptSubmit') return []
  const mentions = (text(payload.prompt) ?? '').matchAll(CODEX_MENTION).take(MAX_MENTIONS)
  return mentions.map(([, name = '']) => name).toArray()
}

function toolEvents(call: Call, payload: Fields, moment: Moment, home: string): UsageEvent[] {
  const response = fields(payload.tool_response)
  const events =
    call.tool === 'apply_patch'
      ? accessEvents(call.id, patchAccess(text(call.input.command) ?? '', { home, cwd: moment.cwd }), moment)
      : callEvents(call, moment, home)
  // An edit that is then denied is reported nowhere else, and it makes the read before it no use.
  if (payload.hook_event_name === 'PreToolUse') return events.filter(({ kind }) => kind === 'edit')
  const failure = payload.hook_event_name === 'PostToolUseFailure'
  if (!failure && payload.hook_event_name !== 'PostToolUse') return []

  const name = skillName(response.commandName)
  const said = [payload.error, payload.tool_response, response.stdout, response.stderr]
  return resultEvents(name ? events.map((event) => ({ ...event, name })) : events, {
    shell: isShell(call.tool),
    failed: failure || response.success === false || response.isError === true,
    output: said.flatMap((part) => text(part) ?? []).join('\n'),
  })
}

function eventsOf(tool: string, payload: Fields, home: string, at: number): UsageEvent[] {
  const turn = text(payload[TURN_FIELDS.get(tool) ?? ''])
  if (turn === undefined) return []
  const moment = { turn, cwd: text(payload.cwd), at }
  const [id, called] = [text(payload.tool_use_id), text(payload.tool_name)]
  if (id !== undefined && called !== undefined)
    return toolEvents({ id, tool: called, input: fields(payload.tool_input) }, payload, moment, home)
  return typedNames(tool, payload).map((name) => ({
    ...moment,
    id: `${turn}:typed:${name}`,
    kind: 'user',
    status: 'ok',
    name,
  }))
}

/** Where the client would find a skill of this name. A hook is told the name alone. */
function folderOf(tool: string, payload: Fields, home: string, name: string): string | undefined {
  const cwd = text(payload.cwd) ?? ''
  const places = [home, ...(isAbsolute(cwd) ? selfAndParents(cwd) : [])]
  const owners = tool === 'codex' ? ['.agents', '.codex'] : ['.claude']
  // The client's own folder may have been moved, and its transcripts with it.
  const moved = /^(.+)[/\\](?:projects|sessions)[/\\]/.exec(text(payload.transcript_path) ?? '')?.[1]
  return [...(moved ? [moved] : []), ...places.flatMap((place) => owners.map((owner) => join(place, owner)))]
    .map((folder) => join(folder, 'skills', name))
    .find((folder) => existsSync(join(folder, 'SKILL.md')))
}

/** False if `recordHookUse` would store nothing. It touches neither the disk nor the database. */
export const mayHoldUse = (tool: string, payload: Fields): boolean =>
  eventsOf(tool, payload, sep, 0).length > 0

/** Stores what a hook's input says about skills, under the ids and turns that the transcript will give. */
export function recordHookUse(
  { db, ...ctx }: Pick<Context, 'paths' | 'now'> & { db?: Context['db'] },
  tool: string,
  payload: Fields,
): void {
  const { home } = ctx.paths
  const events = eventsOf(tool, payload, home, ctx.now()).flatMap((event): UsageEvent[] => {
    const { kind, name, status } = event
    if (name === undefined || kind === 'mcp' || status === 'failed') return [event]
    const path = folderOf(tool, payload, home, name)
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
