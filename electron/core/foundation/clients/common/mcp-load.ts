import type { Moment, UsageEvent } from '#core/foundation/transcripts/event.ts'
import { text } from '#core/foundation/transcripts/json.ts'
import type { Call } from './transcripts.ts'

export const LOAD_TOOL = 'load_skill'

// Each client joins the server's name to the tool's in its own way.
const QUALIFIED_NAME = /skills[-_]manager[^a-z0-9]+load_skill$/
const SKILL_ID = /^[^\r\n]{1,255}$/

/** Empty unless the call asks our MCP server for a skill. Asking for one of its other files is no new use. */
export function mcpLoadEvents({ id, tool, input }: Call, moment: Moment): UsageEvent[] {
  const name = text(input.id)?.trim() ?? ''
  if (!QUALIFIED_NAME.test(tool) || !SKILL_ID.test(name) || text(input.file) !== undefined) return []
  return [{ ...moment, id, kind: 'mcp', status: 'ok', name }]
}
