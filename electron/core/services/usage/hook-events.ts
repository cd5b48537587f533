import { sep } from 'node:path'
import { skillName } from '#core/foundation/clients/common/hooks.ts'
import { callEvents, isShell, resultEvents } from '#core/foundation/clients/common/tool-calls.ts'
import type { Call } from '#core/foundation/clients/common/transcripts.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import type { Moment, UsageEvent } from '#core/foundation/transcripts/event.ts'
import { fields, text, type Fields } from '#core/foundation/transcripts/json.ts'
import { accessEvents, patchAccess } from '#core/foundation/transcripts/skill-files.ts'

function toolEvents(
  call: Call,
  isPatch: boolean,
  payload: Fields,
  moment: Moment,
  home: string,
): UsageEvent[] {
  const response = fields(payload.tool_response)
  const events = isPatch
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

/** What a hook's payload says about skills. */
export function hookEvents(tool: string, payload: Fields, home: string, at: number): UsageEvent[] {
  const { uses, tools } = findClient(tool)?.hooks ?? {}
  const turn = uses && text(payload[uses.turnField])
  if (!uses || turn === undefined) return []
  const moment = { turn, cwd: text(payload.cwd), at }
  const [id, called] = [text(payload.tool_use_id), text(payload.tool_name)]
  if (id !== undefined && called !== undefined) {
    const call = { id, tool: called, input: fields(payload.tool_input) }
    return toolEvents(call, tools?.patch?.includes(called) ?? false, payload, moment, home)
  }
  return uses.typedNames(payload).map((name) => ({
    ...moment,
    id: `${turn}:typed:${name}`,
    kind: 'user',
    status: 'ok',
    name,
  }))
}

/** False if `recordHookUse` would store nothing. It touches neither the disk nor the database. */
export const mayHoldUse = (tool: string, payload: Fields): boolean =>
  hookEvents(tool, payload, sep, 0).length > 0
