import assert from 'node:assert/strict'
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import { Database } from '#core/foundation/db/database.ts'
import { discardIndex } from '#core/services/matcher/index-file.ts'
import { LAUNCHER, promptLine } from '#support/hooks.ts'
import { agedLibrary } from './aged.ts'
import { counted, randomFrom } from './corpus.ts'
import { answeredPrompt } from './hooks.ts'
import { time, type Row } from './measure.ts'
import { settleDisk, type Workplace } from './workplace.ts'

const CALLS_PER_RUN = 20
const NOTES = 1000

const newRow = (work: string, baseline: string, atMost: number): Row => ({
  work,
  baseline,
  ours: [],
  theirs: [],
  target: { atMost },
})

/** The command in Claude Code's settings, through a shell as it runs it, with its MCP server running. */
async function promptRow(place: Workplace, runs: number, size: string): Promise<Row> {
  const { home } = place
  const row = newRow(`The prompt hook in Claude Code, ${size}`, '`node -e 0`', 0.3)
  const payload = { ...answeredPrompt(home, place.json('list')), cwd: home.path('code/project-1') }
  const { command } = JSON.parse(home.read('.claude/settings.json')).hooks.UserPromptSubmit[0].hooks[0]
  const server = spawn(home.path(LAUNCHER), ['mcp', '--tool', 'claude-code'], { env: home.env })
  const env = { ...home.env, ELECTRON_RUN_AS_NODE: '1' }
  for (let call = 0; call < runs * CALLS_PER_RUN; call++) {
    await promptLine(home).ready()
    const input = JSON.stringify({ ...payload, session_id: `conversation-${call}` })
    row.theirs.push(time(() => spawnSync(process.execPath, ['-e', '0'], { env })))
    row.ours.push(time(() => assert.ok(spawnSync('/bin/sh', ['-c', command], { env, input }).stdout.length)))
  }
  server.stdin.end()
  await once(server, 'exit')
  return row
}

function connectRow(place: Workplace, runs: number, size: string): Row {
  const row = newRow(`\`connect\` without an index, ${size}`, '`list`', 2)
  for (let run = 0; run < runs; run++) {
    place.ours('disconnect', 'claude-code')
    discardIndex({ state: place.home.path('.skills-manager/state') })
    row.theirs.push(place.ours('list'))
    row.ours.push(place.ours('connect', 'claude-code', '--yes', '--no-download'))
    // It waits for the index.
    place.ours('scan', '--no-community')
  }
  return row
}

/** Notes that wait: real wordings of pitfalls, each with about a third of its words replaced. */
function distillRow(place: Workplace, runs: number): Row {
  const row = newRow(`\`distill\`, ${counted(4 * NOTES)} notes`, `${counted(NOTES)} notes`, 5)
  const file = new URL('../test-support/fixtures/pitfalls/held-out.txt', import.meta.url)
  const said = readFileSync(file, 'utf8')
    .trim()
    .split(/\n| \| /)
  const [words, random] = [said.join(' ').split(' '), randomFrom(NOTES)]
  const pick = (list: string[]) => list[Math.floor(random() * list.length)]
  const db = new Database(place.home.path('.skills-manager/skills-manager.db'), [])
  const [few, many] = db.all<{ id: string; uid: string }>('SELECT id, uid FROM sm_skills LIMIT 2')
  db.write(() => {
    for (let at = 0; at < 5 * NOTES; at++)
      db.run(
        "INSERT INTO sm_notes (id, skill_uid, text, at, author, typed) VALUES (?, ?, ?, ?, 'me', 1)",
        `note-${at}`,
        (at < NOTES ? few : many).uid,
        pick(said).replaceAll(/\S+/g, (word) => (random() < 0.3 ? pick(words) : word)),
        Date.now() - at,
      )
  })
  db.close()
  for (let run = 0; run < runs; run++) {
    row.theirs.push(place.ours('distill', few.id, '--offline', '--dry-run'))
    row.ours.push(place.ours('distill', many.id, '--offline', '--dry-run'))
  }
  return row
}

async function syncRows(place: Workplace, runs: number, size: string): Promise<Row[]> {
  const idle = newRow(`\`sync\` with nothing to do, ${size}, all shared`, '`list`', 2)
  const rated = newRow('The same after a rating', '`list`', 2)
  const edited = newRow('The same with one new card to push', '`list`', 6)
  const remote = place.home.path('team.git')
  const { id } = place.json('list').find(({ held }) => !held)
  spawnSync('git', ['init', '--bare', remote], { env: place.home.env })
  place.ours('sync', '--remote', remote, '--all', '--yes')
  for (let run = 0; run < runs; run++) {
    // Only files that are two seconds old are taken for unchanged. This sync fetches what the last has pushed.
    await setTimeout(2000)
    place.ours('sync')
    settleDisk()
    const listed = place.ours('list')
    for (const row of [idle, rated, edited]) row.theirs.push(listed)
    idle.ours.push(place.ours('sync'))
    place.ours('rate', id, 'good')
    rated.ours.push(place.ours('sync'))
    place.ours('card', 'add', id, '--title', `Lesson ${run}`, '--solution', 'Drain the node first', '--yes')
    edited.ours.push(place.ours('sync'))
    assert.match(place.home.read('output'), /Push/)
  }
  return [idle, rated, edited]
}

function secretsRow(place: Workplace, runs: number, size: string): Row {
  const row = newRow(`\`secrets list\` again, ${size}`, '`list`', 2)
  place.ours('secrets', 'list')
  for (let run = 0; run < runs; run++) {
    row.theirs.push(place.ours('list'))
    row.ours.push(place.ours('secrets', 'list'))
  }
  return row
}

/** With 2,000 skills, unless only a smaller size was asked for. */
export async function benchAgents(runs: number, sizes: number[]): Promise<Row[]> {
  const skills = Math.min(2000, Math.max(...sizes))
  const [place, size] = [agedLibrary({ skills, uses: 200 }), `${counted(skills)} skills`]
  const rows = [
    ...(WINDOWS ? [] : [await promptRow(place, runs, size)]),
    connectRow(place, runs, size),
    secretsRow(place, runs, size),
    ...(await syncRows(place, runs, size)),
    distillRow(place, runs),
  ]
  place.remove()
  return rows
}
