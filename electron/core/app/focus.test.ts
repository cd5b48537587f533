import { expect, test, vi } from 'vitest'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { entriesIn, indexFile, numbersIn, readIndex } from '#core/services/matcher/index-file.ts'
import { SLOT_SHIFT } from '#core/services/matcher/postings.ts'
import { refreshMatchIndex } from '#core/services/matcher/refresh.ts'
import { rescore } from '#core/services/ranking/rescore.ts'
import { agent, person, skill, writeConversation } from '#support/conversations.ts'
import { CARD, codesOf, LIBRARY, startCore } from '#support/core.ts'

async function library(count = 0) {
  const core = startCore()
  core.home.skill('.claude/skills/local', 'Water the plants.')
  for (let n = 0; n < count; n++)
    core.home.skill(`source/s${n}`, `Mend part${n % 7} of gear${n % 11}, kind${n}.`)
  for (const name of ['alpha', 'beta', 'gamma']) core.home.skill(`source/${name}`, `Sort the ${name} mail.`)
  await core.act('skills.add', { source: core.home.path('source') })
  await core.call('app.scan', {})
  const { db } = core.context
  const rows = () =>
    Object.fromEntries(db.all<SkillRow>('SELECT * FROM sm_skills').map((row) => [row.id, row]))
  const entry = (id: string) => `${LIBRARY}/${id}/SKILL.md`
  const edit = (id: string, line: string) =>
    core.home.write(entry(id), `${core.home.read(entry(id))}\n${line}\n`)
  const revise = (id: string, line: string) =>
    core.act('zones.revise', { id, text: `${core.home.read(entry(id))}\n${line}\n`, reason: 'Why not' })
  return { ...core, rows, edit, revise }
}

test('a change to one skill leaves the folders of the others unread, and a list still shows what is in them', async () => {
  const { act, call, edit, rows, list } = await library()
  const before = rows().beta
  edit('beta', 'Stamp it.')
  await act('skills.rate', { id: 'alpha', rating: 'good' })
  await act('log.undo')
  await act('skills.annotate', { ids: ['alpha'], addTags: ['post'] })
  await act('cards.add', { id: 'alpha', card: CARD })
  await act('targets.switch', { ids: ['alpha'], tools: ['claude-code'], to: 'on' })
  await act('targets.switch', { ids: ['alpha'], tools: ['claude-code'], to: 'off' })
  await act('skills.create', { name: 'delta' })
  await call('app.scan', { before: 'history.list', skill: 'alpha' })
  expect(rows().beta.entry_hash).toBe(before.entry_hash)
  expect((await list()).find(({ id }) => id === 'beta').protection).toBe('changed')
})

test('it notices an outside edit to its own skill, and a skill that has not been seen yet', async () => {
  const { act, call, edit, home } = await library()
  edit('alpha', 'Stamp it.')
  await act('skills.rate', { id: 'alpha', rating: 'good' })
  expect(await call('history.list', { id: 'alpha' })).toHaveLength(2)

  home.write(`${LIBRARY}/alpha/notes.md`, 'More')
  await call('app.scan', { before: 'history.list', skill: 'alpha' })
  expect(await call('history.list', { id: 'alpha' })).toHaveLength(3)

  home.skill(`${LIBRARY}/fresh`)
  await act('skills.rate', { id: 'fresh', rating: 'good' })
  home.delete(`${LIBRARY}/beta`)
  await act('skills.rate', { id: 'beta', rating: 'bad' })
  expect(await call('skills.show', { id: 'beta' })).toMatchObject({ missing: true })
})

test.each([
  ['an edit', ({ edit }) => edit('beta', 'First use the `alpha` skill.')],
  ['a new skill', ({ home }) => home.skill(`${LIBRARY}/fresh`, 'First use the `alpha` skill.')],
  [
    "a skill in a tool's folder",
    ({ home }) => home.skill('.claude/skills/fresh', 'First use the `alpha` skill.'),
  ],
])('a revision names a dependent that %s from outside has made', async (_, change) => {
  const core = await library()
  expect(codesOf((await core.revise('alpha', 'One.')).notices)).not.toContain('notice.dependents')
  change(core)
  expect(codesOf((await core.revise('alpha', 'Two.')).notices)).toContain('notice.dependents')
})

test("a copy in a tool's folder parts from its skill when that changes, and what else happened is still news", async () => {
  const { home, call, act, rows } = await library()
  home.write('.claude/skills/alpha/SKILL.md', home.read(`${LIBRARY}/alpha/SKILL.md`))
  await call('app.scan', {})
  expect(Object.keys(rows())).toHaveLength(4)
  home.skill('.claude/skills/later')
  await act('files.save', { id: 'alpha', path: 'notes.txt', text: 'More', base: null })
  expect(Object.keys(rows())).toHaveLength(6)
  expect(JSON.stringify(await call('news.list', {}))).toContain('later')
})

test('the search index follows each change to a skill without a scan', async () => {
  const { act, context, revise, home } = await library()
  home.mkdir('.claude')
  await act('connections.connect', { tool: 'claude-code' })
  const postings = () =>
    readIndex(context.paths, (index) => {
      const uids = new Map(entriesIn(index).map(({ slot, uid }) => [slot, uid]))
      return index
        .all<{ postings: Uint8Array }>('SELECT postings FROM buckets')
        .flatMap((row) =>
          [...numbersIn(row.postings)].flatMap((number, at, all) =>
            at % 2 ? `${all[at - 1]} ${uids.get(number >>> SLOT_SHIFT)} ${number % 2 ** SLOT_SHIFT}` : [],
          ),
        )
        .sort()
    })
  const before = postings()
  await revise('alpha', 'Sort the parcels too.')
  await act('skills.create', { name: 'delta' })
  await act('cards.add', { id: 'gamma', card: CARD })
  await act('skills.remove', { ids: ['beta'] })
  const followed = postings()
  expect(followed).not.toEqual(before)
  remove(indexFile(context.paths))
  await refreshMatchIndex(context)
  expect(postings()).toEqual(followed)
})

test('rating a skill goes through no table of all skills or iterations', async () => {
  const { act, context } = await library()
  const { db } = context
  const spies = [vi.spyOn(db, 'all'), vi.spyOn(db, 'get')]
  await act('skills.rate', { id: 'alpha', rating: 'good' })
  const queries = spies.flatMap(({ mock }) => mock.calls).filter(([sql]) => /^\s*(SELECT|WITH)/.test(sql))
  const scanning = queries.filter(([sql, ...values]) =>
    db
      .all<{ detail: string }>(`EXPLAIN QUERY PLAN ${sql}`, ...values)
      .some(({ detail }) => /^SCAN (sm_skills|sm_iterations)\b(?!.*(_population|_missing))/.test(detail)),
  )
  expect(queries.length).toBeGreaterThan(10)
  expect(scanning).toEqual([])
})

test('in a large library a change rewrites one row, and figures are as if worked out from nothing when shown', async () => {
  const { act, call, context, revise, rows } = await library(110)
  const changedBy = async (change: () => Promise<unknown>) => {
    const before = rows()
    await change()
    return Object.entries(rows()).flatMap(([id, row]) =>
      JSON.stringify(row) === JSON.stringify(before[id]) ? [] : id,
    )
  }
  expect(await changedBy(() => act('skills.rate', { id: 'alpha', rating: 'good' }))).toEqual(['alpha'])
  const rated = rows()
  expect(rated.alpha.success_rate).toBe(1)
  expect(await changedBy(() => act('skills.rate', { id: 'alpha', rating: 'bad' }))).toEqual(['alpha'])
  await act('log.undo')
  expect(rows()).toEqual(rated)
  expect(await changedBy(() => rescore(context))).toEqual([])

  expect(await changedBy(() => revise('beta', 'Mend part3 of gear3, kind3.'))).toEqual(['beta'])
  await act('skills.remove', { ids: ['s5'] })
  await act('skills.create', { name: 'delta' })
  const shown = await call('skills.list', {})
  expect(rows().s3.closest_uid).not.toBeNull()
  expect(rows().s3.uniqueness).not.toBe(rated.s3.uniqueness)
  context.db.run('UPDATE sm_skills SET uniqueness = NULL, closest_uid = NULL, score = 0, outcome_total = 0')
  await rescore(context)
  expect(await call('skills.list', {})).toEqual(shown)
})

test('commands that show no ranking leave uniqueness unmeasured, and a plan with a Top N measures it first', async () => {
  const { act, call, context, home, revise, rows } = await library(110)
  await act('skills.rate', { id: 'alpha', rating: 'good' })
  await act('presets.create', { name: 'best', top: 1 })
  await revise('beta', 'Mend part3 of gear3, kind3.')
  const before = rows().s3
  await act('skills.add', { source: home.skill('more/delta', 'Mend part3.') })
  await act('skills.rename', { id: 'delta', name: 'epsilon' })
  await act('presets.create', { name: 'post', ids: ['alpha'] })
  await act('skills.export', { ids: ['alpha'], to: home.path('alpha.skill'), format: 'skill' })
  for (const name of ['trash.list', 'review.list', 'log.list', 'patrols.list'] as const) {
    await call('app.scan', { before: name })
    await call(name, {})
  }
  await call('runnables.route', { text: 'reboot web-1' })
  expect(rows().s3).toEqual(before)

  await act('skills.export', { preset: 'best', to: home.path('best.zip'), format: 'zip' })
  const measured = rows()
  expect(measured.s3.uniqueness).not.toBe(before.uniqueness)
  context.db.run('UPDATE sm_skills SET uniqueness = NULL')
  await rescore(context)
  expect(rows()).toEqual(measured)
})

test('a query about one skill reads no other, unless that skill or a list of folders has changed', async () => {
  const { call, edit, home, rows } = await library()
  const waiting = async (skill: string) => {
    await call('app.scan', { before: 'review.list', skill })
    return (await call('review.list', { id: skill })).map(({ kind }) => kind)
  }
  const before = rows()
  edit('beta', 'Stamp it.')
  expect(await waiting('alpha')).toEqual([])
  await call('app.scan', { before: 'files.list', skill: 'alpha' })
  await call('app.scan', { before: 'log.list' })
  expect(rows()).toEqual(before)
  expect(await waiting('beta')).toEqual(['changed'])

  home.skill('.claude/skills/later')
  await waiting('alpha')
  expect(rows()).toHaveProperty('later')
})

test('after adding one skill, the index, the ids and the counts of uses are as a whole scan leaves them', async () => {
  const { act, call, context, edit, home, rows } = await library(110)
  writeConversation(home, Date.now() - 1000, [person('Sort it'), skill('alpha'), agent('Done.')])
  await act('connections.connect', { tool: 'claude-code' })
  expect(rows().alpha.usage_freq).toBe(1)
  const state = () => ({
    skills: Object.values(rows()).map(({ id, kind, usage_freq }) => [id, kind, usage_freq]),
    indexed: readIndex(context.paths, entriesIn),
  })
  for (const name of ['delta', 'alpha', 'local']) {
    edit('beta', `Stamp the ${name}.`)
    await act('skills.add', { source: home.skill(`more/${name}`, 'Fly the kite.') })
    const followed = state()
    await call('app.scan', {})
    expect(state()).toEqual(followed)
  }
})
