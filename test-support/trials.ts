import { join } from 'node:path'
import { jsonLines } from './captures.ts'
import type { Home } from './home.ts'

let serial = 0

/** Writes a Claude Code conversation in `cwd` that loads the skill from `folder`. Both are relative to the home. */
export function writeUse(
  home: Home,
  cwd: string,
  folder: string,
  at: number,
  { interrupted = false, failed = false, session = '' } = {},
) {
  const id = `use-${++serial}`
  const common = { timestamp: new Date(at).toISOString(), cwd: home.path(cwd), promptId: id }
  const user = (uuid: string, content: unknown, more = {}) => ({
    ...common,
    type: 'user',
    uuid,
    message: { content },
    ...more,
  })
  const call = { type: 'tool_use', id, name: 'Skill', input: { skill: folder.split('/').at(-1) } }
  const records = [
    user(`${id}-prompt`, 'Go'),
    { ...common, type: 'assistant', uuid: `${id}-call`, message: { content: [call] } },
    user(`${id}-result`, [{ type: 'tool_result', tool_use_id: id, content: '', is_error: failed }]),
    user(`${id}-text`, `Base directory for this skill: ${home.path(folder)}`, {
      isMeta: true,
      sourceToolUseID: id,
    }),
    ...(interrupted ? [user(`${id}-stop`, '[Request interrupted by user]')] : []),
  ]
  const file = join('.claude/projects/any', `${session || id}.jsonl`)
  home.write(file, (home.has(file) ? home.read(file) : '') + jsonLines(records))
}
