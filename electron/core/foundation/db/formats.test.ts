import fs from 'node:fs'
import { expect } from 'vitest'
import { CLEANABLE_PARTS } from '#shared/model/storage.ts'
import { LIBRARY, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { LIBRARY_FIXTURES, lookAt, unpack } from '#support/packed-library.ts'
import { posixTest as test } from '#support/systems.ts'
import { LATEST_FORMAT } from './latest-format.ts'
import { migrations } from './migrations/index.ts'

const FORMATS = fs.readdirSync(LIBRARY_FIXTURES)

function open(format: string) {
  const home = new Home()
  const seen = unpack(format, home)
  return { ...startCore(home), seen }
}

test('the hooks know the latest format', () => expect(LATEST_FORMAT).toBe(migrations.length))

test.each(FORMATS)('a library of %s opens whole, and all of it can be worked on', async (format) => {
  const { home, call, act, seen } = open(format)
  const files = home.tree()
  // Whatever its own version could undo still can be, and more besides.
  const log = (seen.log as unknown[][]).map(([id, state, could]) => [id, state, could || expect.any(Boolean)])
  expect(await lookAt(call)).toEqual({ ...seen, log })
  expect(home.tree()).toEqual(files)
  expect(await call('app.overview', {})).toMatchObject({ recovery: null, settings: { topCount: 5 } })
  expect(await call('tests.history', { target: 'deploy' })).not.toEqual([])
  for (const { id } of await call('skills.list', {})) {
    await call('skills.show', { id })
    for (const { iteration } of await call('history.list', { id }))
      await call('history.diff', { id, to: iteration })
  }

  await act('log.undo')
  expect(home.has(`${LIBRARY}/draft/notes.md`)).toBe(false)
  await act('trash.restore', { id: 'retired' })
  await act('history.rollback', { id: 'review', iteration: 1 })
  expect(home.read(`${LIBRARY}/review/SKILL.md`)).toBe(home.read('source/review/SKILL.md'))
  await act('targets.apply', { presets: ['Shop'], tools: ['claude-code'] })
  expect(home.list('.claude/skills')).toEqual(['中文润色'])
})

test.each(FORMATS)('the operations of %s undo out of order, and then all of them', async (format) => {
  const { home, call, act } = open(format)
  const inEffect = async () =>
    (await call('log.list', {})).filter(({ state, undoes }) => state === 'done' && undoes === null)
  const firstCard = (await inEffect()).find(
    ({ summary }) => summary.code === 'op.addCard' && summary.params.skill === 'review',
  )
  const revised = home.read(`${LIBRARY}/review/SKILL.md`)
  await act('log.undo', { operation: firstCard?.id })
  expect(await call('cards.list', { id: 'review' })).toEqual([])
  expect(home.read(`${LIBRARY}/review/SKILL.md`)).toBe(revised)

  // The tool has since rewritten the settings file that connecting made.
  const rewritten = home.read('.claude.json')
  for (const { id } of (await inEffect()).toReversed()) {
    if ((await inEffect()).some((entry) => entry.id === id))
      await act('log.undo', { operation: id, withLater: true })
  }
  expect(home.read('.claude.json')).toBe(rewritten)
  expect(home.list(LIBRARY)).toEqual([])
})

test('the newest one keeps its notes, releases, trials, runs and trust through damage and a full clean-up', async () => {
  const newest = FORMATS.toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true })).at(-1) ?? ''
  const { home, call, act, seen } = open(newest)
  await call('app.scan', {})
  home.delete('.skills-manager/skills-manager.db')
  expect(await lookAt(call)).toEqual({ ...seen, log: expect.anything() })
  await call('storage.clean', { parts: [...CLEANABLE_PARTS], olderThanDays: 0, confirm: true, forGood: true })
  expect(await lookAt(call)).toEqual({ ...seen, log: expect.anything(), trash: [] })

  expect((await call('lessons.list', { id: 'review' })).notes).toHaveLength(1)
  expect(await call('optimize.list', {})).toHaveLength(1)
  expect(await call('patrols.list', {})).toHaveLength(1)
  expect(await call('trials.list', {})).toMatchObject([{ state: 'running' }, { state: 'running' }])
  expect(await call('runnables.run', { id: 'echo' })).toMatchObject({ status: 'success' })
  await act('trials.promote', { id: 'review', reason: 'It helped' })
  await act('releases.rollback', { id: 'review', tag: 'v1.0.0' })
  await act('cards.recover', { id: 'edited' })
  await act('zones.revert', { id: 'edited' })
  const update = (await call('review.list', {})).find((item) => item.kind === 'incoming')
  await act('incoming.accept', {
    key: update?.key,
    settlements: { 'SKILL.md': { take: 'theirs' } },
    reason: 'Theirs',
  })
  expect(home.read(`${LIBRARY}/updated/SKILL.md`)).toContain('Their way.')
  await act('cards.retire', { id: 'review', slug: 'drain-first' })
  await act('sync.run')
  await act('connections.disconnect', { tool: 'claude-code' })
  expect(home.read('.claude/settings.json')).toBe('{ "theme": "dark" }\n')
})
