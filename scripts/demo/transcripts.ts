import { randomUUID } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { DAY_MS } from '#shared/score.ts'

interface Use {
  home: string
  cwd: string
  skill: string
  at: Date
  interrupted: boolean
}

/** How often each sample skill was used, between which days before now, and how often it was interrupted. */
const HABITS = [
  { skill: 'review-changes', claude: 46, codex: 17, from: 88, to: 0, interrupts: 3 },
  { skill: 'commit-message', claude: 24, codex: 14, from: 86, to: 1, interrupts: 0 },
  { skill: 'debug-flaky-test', claude: 19, codex: 0, from: 34, to: 2, interrupts: 2 },
  { skill: 'react-component', claude: 13, codex: 0, from: 80, to: 23, interrupts: 8 },
  { skill: 'sql-migration', claude: 5, codex: 4, from: 60, to: 6, interrupts: 0 },
  { skill: '中文润色', claude: 6, codex: 0, from: 45, to: 4, interrupts: 0 },
  { skill: 'release-notes', claude: 4, codex: 0, from: 85, to: 12, interrupts: 0 },
  { skill: 'docker-image', claude: 0, codex: 2, from: 75, to: 51, interrupts: 0 },
]

const asLines = (records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('')

function writeFile(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, text)
}

/** The lines that one use of a skill adds to a Claude Code transcript. */
export function claudeUse({ home, cwd, skill, at, interrupted }: Use, sessionId: string): string {
  const id = `toolu_${randomUUID()}`
  const record = (type: string, content: unknown, rest = {}) => ({
    type,
    message: { role: type, content },
    uuid: randomUUID(),
    timestamp: at,
    cwd,
    sessionId,
    ...rest,
  })
  return asLines([
    record('user', 'A generated request for the demo.'),
    record('assistant', [{ type: 'tool_use', id, name: 'Skill', input: { skill } }]),
    record('user', [{ type: 'tool_result', tool_use_id: id, content: `Launching skill: ${skill}` }]),
    record('user', `Base directory for this skill: ${join(home, '.claude', 'skills', skill)}`, {
      isMeta: true,
      sourceToolUseID: id,
    }),
    ...(interrupted ? [record('user', '[Request interrupted by user]')] : []),
  ])
}

function writeClaudeSession(use: Use): void {
  const sessionId = randomUUID()
  writeFile(join(use.home, '.claude', 'projects', 'demo', `${sessionId}.jsonl`), claudeUse(use, sessionId))
}

function writeCodexSession({ home, cwd, skill, at }: Use): void {
  const id = randomUUID()
  const text = `<skill>\n<name>${skill}</name>\n<path>${join(home, '.agents', 'skills', skill, 'SKILL.md')}</path>\n</skill>`
  writeFile(
    join(home, '.codex', 'sessions', `rollout-${id}.jsonl`),
    asLines([
      { timestamp: at, type: 'session_meta', payload: { id, cwd, source: 'cli' } },
      { timestamp: at, type: 'turn_context', payload: { turn_id: randomUUID(), cwd } },
      {
        timestamp: at,
        type: 'response_item',
        payload: { type: 'message', role: 'user', content: [{ type: 'input_text', text }] },
      },
    ]),
  )
}

export function writeTranscripts(home: string, project: string, otherProject: string): void {
  for (const { skill, claude, codex, from, to, interrupts } of HABITS) {
    const count = claude + codex
    for (let index = 0; index < count; index++) {
      // Uneven, and the same on every run.
      const daysAgo = to + (from - to) * Math.abs(Math.sin(index * index * count)) ** 3
      const write = index < claude ? writeClaudeSession : writeCodexSession
      write({
        home,
        cwd: index % 3 === 2 && skill !== 'react-component' ? otherProject : project,
        skill,
        at: new Date(Date.now() - daysAgo * DAY_MS - 60_000),
        interrupted: index < interrupts,
      })
    }
  }
}
