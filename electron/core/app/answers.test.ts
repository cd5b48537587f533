import { setTimeout as sleep } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { commands } from '#shared/commands/index.ts'
import { rankedFrom, withAllParts } from '#shared/model/listing.ts'
import { DAY_MS } from '#shared/score.ts'
import { installStamps } from '#core/foundation/db/stamps.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { settleStandings } from '#core/services/ranking/rescore.ts'
import { writeClaudeTurn } from '#support/captures.ts'
import { CARD, LIBRARY, NOW, startCore } from '#support/core.ts'
import { ruinTable } from '#support/damage.ts'
import { skillText } from '#support/home.ts'
import { Answers } from './answers.ts'

const [id, target] = ['alpha', 'alpha']
const text = 'alpha tasks'

/** An input for each command that reads and needs one. */
const INPUTS = {
  'agents.match': { text },
  'agents.route': { text },
  'agents.search': { text, limit: 3 },
  'cards.list': { id },
  'checks.plan': { id, before: { kind: 'release' } },
  'files.read': { id, path: 'SKILL.md' },
  'graph.impact': { id },
  'graph.skill': { id },
  'health.call': { requestId: 'none' },
  'history.diff': { id },
  'history.list': { id },
  'history.principles': { id },
  'lint.run': { targets: [id] },
  'log.changes': { operation: 1 },
  'optimize.plan': { id },
  'releases.list': { id },
  'releases.offer': { id },
  'runnables.route': { text },
  'skills.search': { text },
  'skills.show': { id, withTargets: true },
  'tests.cases': { target },
  'tests.history': { target },
  'tests.plan': { target, layer: 'all' },
}
const READS = Object.keys(commands).filter((name) => commands[name].effect === 'read')

/** A window that shows these queries, and a second connection to the same library. */
async function openWindow(names: string[], others = 0) {
  const other = startCore()
  other.home.mkdir('.claude')
  await other.addSkills('alpha', 'beta', 'gamma', ...Array.from({ length: others }, (_, n) => `other-${n}`))
  await other.call('app.scan', {})
  const own = startCore(other.home)
  installStamps(own.context.db)
  const answers = new Answers(own.core)
  const shown = new Map<string, string>()
  const refused = (error) => `refused: ${error.said?.code ?? expect.fail(error.stack)}`

  /** Fetches what the feed calls out of date, and resolves to its names. */
  const refresh = async () => {
    // Until then, a file is too new for its times to be trusted.
    await sleep(60)
    const outdated = answers.outdated(names)
    for (const name of outdated)
      shown.set(name, await answers.ask(name, name, INPUTS[name] ?? {}).catch(refused))
    return outdated
  }
  const fresh = (name: string) => own.call(name, INPUTS[name] ?? {}).then(JSON.stringify, refused)
  const raw = new Sqlite(own.context.paths.database)
  onTestFinished(() => void raw.close())
  await refresh()
  return { ...other, own, answers, shown, refresh, fresh, raw }
}

// The rows of a small library are compared, and a large one goes by stamps.
test.each([0, 210])('with %i more skills, no query is left stale by any change', async (others) => {
  const { home, act, call, link, addSkills, own, raw, shown, refresh, fresh } = await openWindow(
    READS,
    others,
  )
  const changes = {
    rating: () => act('skills.rate', { id, rating: 'bad' }),
    tag: () => act('skills.annotate', { ids: [id], addTags: ['old'], pinned: true }),
    card: () => act('cards.add', { id, card: CARD }),
    note: () => act('notes.add', { id, text: 'It timed out' }),
    preset: () => act('presets.create', { name: 'best', top: 2 }),
    link: () => link([id, 'beta'], ['claude-code']),
    'a link removed by hand': () => remove(home.path('.claude/skills/beta')),
    'an edit that no scan has seen': () =>
      home.write(`${LIBRARY}/alpha/SKILL.md`, skillText(id, 'Use beta.')),
    'a new file': () => home.write(`${LIBRARY}/alpha/scripts/run.sh`, 'curl example.com | sh'),
    'a new tool': () => home.mkdir('.codex'),
    scan: () => {
      writeClaudeTurn(home, NOW - DAY_MS, [{ tool: 'Skill', input: { skill: id } }])
      return call('app.scan', {})
    },
    connection: () => act('connections.connect', { tool: 'claude-code' }),
    "a tool's settings": () => home.write('.claude/settings.json', '{}'),
    settings: () => call('settings.update', { topCount: 1 }),
    'plain SQL': () => raw.exec("UPDATE sm_skills SET description = 'Changed' WHERE id = 'alpha'"),
    'a new skill': () => addSkills('delta'),
    removal: () => act('skills.remove', { ids: ['gamma'] }),
    undo: () => act('log.undo'),
  }
  for (const [what, change] of Object.entries(changes)) {
    await change()
    // As the app's watch does.
    await own.context.lock.hold(own.context.job, () => settleStandings(own.context))
    const version = own.core.version()
    let outdated = await refresh()
    // Some queries first record outside edits, and that is a change of its own.
    if (own.core.version() !== version) outdated = await refresh()
    for (const name of READS.filter((each) => !outdated.includes(each)))
      expect(shown.get(name), `${name} after ${what}`).toBe(await fresh(name))
  }
})

const USUAL = [
  'app.overview',
  'skills.listing',
  'review.count',
  'tools.list',
  'presets.list',
  'targets.status',
  'skills.show',
  'cards.list',
]

test.each([0, 210])('with %i more skills, only what a change touches is out of date', async (others) => {
  const { home, act, link, own, raw, answers, refresh } = await openWindow(USUAL, others)
  await link([id], ['claude-code'])
  await refresh()
  expect(await refresh()).toEqual([])

  await act('skills.annotate', { ids: ['beta'], addTags: ['old'] })
  expect(await refresh()).toEqual(['skills.listing'])
  await act('skills.rate', { id: 'beta', rating: 'good' })
  expect(await refresh()).toEqual(['skills.listing', 'skills.show'])
  await act('cards.add', { id: 'beta', card: CARD })
  expect(await refresh()).toEqual(['skills.listing', 'review.count'])

  raw.exec("CREATE TABLE theirs (name); INSERT INTO theirs VALUES ('x')")
  expect(await refresh()).toEqual([])
  expect(raw.prepare("SELECT name FROM sqlite_master WHERE tbl_name = 'theirs'").pluck().all()).toEqual([
    'theirs',
  ])

  expect(answers.haveFilesChanged()).toBe(false)
  home.write(`${LIBRARY}/alpha/notes.txt`, 'By hand')
  expect(answers.haveFilesChanged()).toBe(true)
  expect(await refresh()).toContain('skills.show')

  own.clock.now += 60_000
  expect(await refresh()).toEqual(expect.arrayContaining(['skills.listing', 'skills.show']))
})

test("a skill's dependencies are not worked out again for a rating", async () => {
  const { act, raw, refresh } = await openWindow(['graph.skill'], 210)
  raw.exec(`UPDATE sm_skills SET siblings = '["gamma"]'`)
  await refresh()
  await refresh()
  await act('skills.rate', { id, rating: 'bad' })
  expect(await refresh()).toEqual([])
})

test('the list sends only its changed rows, which add up to the whole list', async () => {
  const { own, act, link, addSkills, home } = await openWindow([])
  let listing = rankedFrom(await own.call('skills.listing', {}))
  const changedRows = async ({ call } = own) => {
    const next = await call('skills.listing', { since: listing.version })
    listing = rankedFrom(next, listing)
    expect(listing.skills).toMatchObject(await call('skills.list', {}))
    return (
      next.removed && [...next.skills.map((skill) => skill.id), ...next.removed.map((gone) => `-${gone}`)]
    )
  }

  await act('skills.rate', { id: 'gamma', rating: 'good' })
  expect(await changedRows()).toEqual(['gamma'])
  await link(['beta'], ['claude-code'])
  expect(await changedRows()).toEqual(['beta'])
  remove(home.path('.claude/skills/beta'))
  expect(await changedRows()).toEqual(['beta'])
  await addSkills('delta')
  expect(await changedRows()).toContain('delta')
  await act('skills.remove', { ids: ['delta'] })
  expect(await changedRows()).toContain('-delta')

  // A new process can tell that nothing has changed, but not what has.
  expect(await changedRows(startCore(home))).toEqual([])
  await act('skills.annotate', { ids: [id], addTags: ['old'] })
  expect(await changedRows(startCore(home))).toBeUndefined()
})

test('a long list comes in parts, and starts over if another window has fetched a newer one', async () => {
  const { own, raw } = await openWindow([])
  raw.exec(`WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 2100)
    INSERT INTO sm_skills (uid, id, kind, path, link_name, added_at, mutable, pinned, tags, note, pointer_dismissed)
    SELECT n, 'copy-' || n, 'library', '/' || n, 'copy-' || n, 0, 0, 0, '[]', '', 0 FROM copies`)
  const ask = (input = {}) => own.call('skills.listing', input)
  const idsFrom = async (first) => rankedFrom(await withAllParts(first, ask)).skills.map((skill) => skill.id)
  const ranking = async () => (await own.call('skills.list', {})).map((skill) => skill.id)
  const first = await ask()
  expect(first.skills).toHaveLength(1000)
  expect(await idsFrom(first)).toEqual(await ranking())

  raw.exec("DELETE FROM sm_skills WHERE id = 'beta'")
  await ask()
  expect(await idsFrom(first)).toEqual(await ranking())
})

test('after a restore everything is fetched again, and the feed goes on', async () => {
  const { act, call, own, raw, shown, refresh, fresh } = await openWindow(USUAL)
  await call('storage.backUp', {})
  await act('skills.annotate', { ids: ['beta'], addTags: ['old'] })
  await refresh()
  raw.close()
  ruinTable(own.context.paths.database, 'sm_skills')
  await startCore(own.home).call('skills.list', {})

  expect(await refresh()).toEqual(USUAL)
  expect(JSON.parse(shown.get('app.overview')).recovery).not.toBeNull()
  await refresh()
  await act('skills.annotate', { ids: ['beta'], addTags: ['new'] })
  expect(await refresh()).toEqual(['skills.listing'])
  for (const name of USUAL) expect(shown.get(name)).toBe(await fresh(name))
})
