import { randomUUID } from 'node:crypto'
import type { Turn } from '#core/foundation/transcripts/turn.ts'
import { jsonLines } from './captures.ts'
import type { Home } from './home.ts'

export const person = (text: string): Turn => ({ kind: 'person', text })
export const agent = (text: string): Turn => ({ kind: 'agent', text })
export const skill = (name: string): Turn => ({ kind: 'skill', name })
export const ran = (command: string, output = 'Done'): Turn => ({
  kind: 'run',
  command,
  failed: false,
  output,
})
export const failed = (command: string, output: string): Turn => ({
  kind: 'run',
  command,
  failed: true,
  output,
})

/** The lines that Claude Code writes for these turns. `extra` goes into every record. */
export function claudeLines(home: Home, at: number, turns: Turn[], extra = {}): string {
  const record = (type: string, content: unknown) => ({
    type,
    message: { role: type, content },
    uuid: randomUUID(),
    timestamp: new Date(at).toISOString(),
    cwd: home.path('shop'),
    entrypoint: 'cli',
    ...extra,
  })
  const call = (name: string, input: object, content: string, is_error = false, id = randomUUID()) => [
    record('assistant', [{ type: 'tool_use', id, name, input }]),
    record('user', [{ tool_use_id: id, type: 'tool_result', content, is_error }]),
  ]
  return jsonLines(
    turns.flatMap((turn) => {
      if (turn.kind === 'person') return [record('user', turn.text)]
      if (turn.kind === 'agent') return [record('assistant', [{ type: 'text', text: turn.text }])]
      if (turn.kind === 'skill') return call('Skill', { skill: turn.name }, 'Launching skill')
      if (turn.kind !== 'run') return []
      return call(
        'Bash',
        { command: turn.command },
        `${turn.failed ? 'Exit code 1\n' : ''}${turn.output}`,
        turn.failed,
      )
    }),
  )
}

export const writeConversation = (home: Home, at: number, turns: Turn[], extra = {}): string =>
  home.write(`.claude/projects/shop/${randomUUID()}.jsonl`, claudeLines(home, at, turns, extra))
