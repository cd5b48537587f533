import { expect, onTestFinished, test, vi } from 'vitest'
import { selectSkills } from '#core/foundation/db/select-skills.ts'
import { CARD, LIBRARY, startCore } from '#support/core.ts'
import { prepareStamps } from './answers.ts'
import { WatchedPaths } from './watched-paths.ts'

test('what is watched after each change is what a fresh look gives', async () => {
  const { home, core, context, call, addSkills, link } = startCore()
  await addSkills('alpha', 'beta')
  prepareStamps(core)
  const watched = new WatchedPaths(context)
  const changes: [() => unknown, string[]][] = [
    [() => link(['beta'], ['claude-code']), ['beta', 'alpha']],
    [() => home.mkdir(`${LIBRARY}/slow`), ['beta', 'alpha', 'slow']],
    [() => home.skill(`${LIBRARY}/slow`), ['beta', 'alpha', 'slow']],
    [() => home.delete(`${LIBRARY}/alpha/SKILL.md`), ['beta', 'slow', 'alpha']],
  ]
  for (const [change, ids] of changes) {
    await change()
    await call('app.scan', {})
    expect(watched.wanted(null)).toEqual(new WatchedPaths(context).wanted(null))
    expect(watched.wanted(null).skills.toSorted()).toEqual(ids.map((id) => home.path(LIBRARY, id)).sort())
    expect(watched.wanted('beta').skills[0]).toBe(home.path(LIBRARY, 'beta'))
  }
})

test('what follows a change in the window never makes SQLite go through every skill', async () => {
  const { home, core, context, call, act, addSkills } = startCore()
  const { db } = context
  home.mkdir('.claude')
  await addSkills('alpha', 'beta')
  await act('presets.create', { name: 'best', top: 20 })
  await act('cards.add', { id: 'beta', card: CARD })
  prepareStamps(core)
  selectSkills(db)
  const spies = [vi.spyOn(db, 'all'), vi.spyOn(db, 'get')]
  onTestFinished(() => void vi.restoreAllMocks())

  await call('skills.listing', {})
  await call('skills.show', { id: 'alpha', withTargets: true })
  await call('presets.list', {})
  await call('review.count', {})
  await call('review.list', { id: 'alpha' })
  new WatchedPaths(context).wanted('alpha')

  const statements = spies.flatMap(({ mock }) => [...mock.calls])
  const scans = statements.filter(([sql, ...given]) =>
    db
      .all(`EXPLAIN QUERY PLAN ${sql}`, ...given)
      .some(({ detail }) => /^SCAN sm_skills( USING INDEX sm_skills_id)?$/.test(detail)),
  )
  expect(statements.length).toBeGreaterThan(20)
  expect(scans).toEqual([])
})
