import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import { DAY_MS } from '#shared/score.ts'
import { jsonLines } from '#support/captures.ts'
import { cliFor } from '#support/cli.ts'
import { person, skill, writeConversation } from '#support/conversations.ts'
import { callHook } from '#support/hooks.ts'
import { mcpClient } from '#support/mcp.ts'
import { agedLibrary } from './aged.ts'
import { counted } from './corpus.ts'
import type { Row } from './measure.ts'
import { settleDisk, type Workplace } from './workplace.ts'

const SKILLS = 200
const FEW_USES = 200
const CALLS_PER_RUN = 2
const CODEX_FILES_A_DAY = 28

/** What a person and an agent do every day, to the most used skill. Each piece returns the part to be timed. */
async function everydayWork(place: Workplace) {
  const { home } = place
  const [{ id, description }] = place.json('list')
  const server = cliFor(home).start('mcp', '--tool', 'claude-code')
  const client = mcpClient(server)
  await client.initialize()
  const megabytes: number[] = []
  const newUse = () => writeConversation(home, Date.now(), [person('Go'), skill(id)])
  const tool = (name: string, input: object) => () => async () => {
    const reply = await client.tool(name, input)
    assert.ok(!reply.isError && !reply.error, JSON.stringify(reply))
  }
  const work: Record<string, () => () => unknown> = {
    'End-of-turn hook, after a new use': () => {
      const payload = { hook_event_name: 'Stop', transcript_path: newUse() }
      return () => assert.equal(callHook(home, 'claude-code', payload).err, '')
    },
    '`list`, after a new use': () => {
      newUse()
      return () => place.ours('list')
    },
    '`insights`': () => () => place.ours('insights'),
    'MCP search_skills': tool('search_skills', { query: description }),
    'MCP load_skill': tool('load_skill', { id }),
    'MCP record_outcome': tool('record_outcome', { id, outcome: 'good' }),
    'MCP add_note': tool('add_note', { id, text: 'The cache was stale' }),
  }
  const noteMemory = () =>
    megabytes.push(Number(execFileSync('ps', ['-o', 'rss=', '-p', String(server.pid)])) / 1024)
  const end = () => once(server.stdin.end() && server, 'close')
  return { work, megabytes, noteMemory, end }
}

type Side = Awaited<ReturnType<typeof everydayWork>>

/** The two take turns. The first call of each warms up, and is not counted. */
async function compare(runs: number, name: string, sides: [ours: Side, theirs: Side]) {
  const [ours, theirs]: number[][] = [[], []]
  for (let call = 0; call <= runs * CALLS_PER_RUN; call++) {
    for (const side of sides) {
      const timed = side.work[name]()
      const start = performance.now()
      await timed()
      if (call > 0) (side === sides[0] ? ours : theirs).push(performance.now() - start)
      side.noteMemory()
    }
  }
  return { ours, theirs, target: { atMost: 1.5 } }
}

async function writeOldCodexSessions(place: Workplace, count: number) {
  for (let index = 0; index < count; index++) {
    const timestamp = new Date(Date.now() - (1 + index / CODEX_FILES_A_DAY) * DAY_MS).toISOString()
    const payload = { id: `old-${index}`, cwd: place.home.root }
    const path = `.codex/sessions/${timestamp.slice(0, 10).replaceAll('-', '/')}/rollout-${index}.jsonl`
    place.home.write(path, jsonLines([{ timestamp, type: 'session_meta', payload }]))
  }
  // A folder that has only just changed is listed again.
  await setTimeout(2000)
  place.ours('scan', '--no-community')
}

export async function benchUses(runs: number, uses: number): Promise<Row[]> {
  const places = [uses, FEW_USES, FEW_USES].map((each) => agedLibrary({ skills: SKILLS, uses: each }))
  const files = uses / 10
  await writeOldCodexSessions(places[2], files)
  settleDisk()
  const [old, young, codex] = await Promise.all(places.map(everydayWork))
  const names = Object.keys(old.work)
  const rows: Row[] = []
  for (const name of names) {
    const work = `${name}, ${counted(uses)} uses`
    rows.push({ work, baseline: `${FEW_USES} uses`, ...(await compare(runs, name, [old, young])) })
  }
  for (const name of names.slice(0, 2)) {
    const work = `${name}, ${counted(files)} old transcripts of Codex`
    rows.push({ work, baseline: 'none', ...(await compare(runs, name, [codex, young])) })
  }
  const work = `The MCP server's memory, ${counted(uses)} uses`
  rows.push({ work, unit: 'MB', ours: [Math.max(...old.megabytes)], target: { under: 200 } })
  await Promise.all([old, young, codex].map((side) => side.end()))
  for (const place of places) place.remove()
  return rows
}
