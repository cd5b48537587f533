import { expect, test } from 'vitest'
import { LIBRARY, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { Upstream } from '#support/upstream.ts'

const CALLER = 'skills/caller/SKILL.md'
const calling = (when: string, first = 'db-sync', second = 'db-check') =>
  skillText('caller', `${when} read ../${first}/SKILL.md.\n\nThen read ../${second}/SKILL.md.`)

async function start(caller = calling('First')) {
  const started = startCore()
  const { home, act, call, clock } = started
  const upstream = new Upstream(home, {
    [CALLER]: caller,
    'skills/db-sync/SKILL.md': skillText('db-sync'),
    'skills/db-check/SKILL.md': skillText('db-check'),
  })
  await act('skills.add', { source: upstream.url })
  const rename = (id: string, name: string) => {
    clock.now += 1000
    return act('skills.rename', { id, name })
  }
  /** Twice, since the first update leaves the base for the next. */
  const expectUpdates = async (...names: string[]) => {
    expect((await call('updates.check', { ids: ['caller'] })).skills[0].state).toBe('current')
    let notices = []
    for (const when of ['Always', 'Often']) {
      upstream.commit({ [CALLER]: calling(when) })
      const plan = await act('updates.apply', { ids: ['caller'] })
      expect(plan.failures).toEqual([])
      expect(home.read(`${LIBRARY}/caller/SKILL.md`)).toBe(calling(when, ...names))
      notices = plan.notices
    }
    return notices
  }
  return { ...started, rename, expectUpdates }
}

test('an update keeps the new name of a skill that it refers to, and does not miss that skill', async () => {
  const { rename, expectUpdates } = await start()
  await rename('db-sync', 'mirror')
  await rename('mirror', 'copy-db')
  expect(await expectUpdates('copy-db')).toEqual([])
})

test('it keeps two names that were swapped', async () => {
  const { rename, expectUpdates } = await start()
  await rename('db-sync', 'spare-name')
  await rename('db-check', 'db-sync')
  await rename('spare-name', 'db-check')
  await expectUpdates('db-check', 'db-sync')
})

test('it keeps the new name of a skill that has since been removed', async () => {
  const { act, rename, expectUpdates } = await start()
  await rename('db-sync', 'copy-db')
  await act('skills.remove', { ids: ['copy-db'] })
  await expectUpdates('copy-db')
})

test('it keeps a new name that something other than the rename wrote, as a sync does', async () => {
  const { context, rename, expectUpdates } = await start()
  await rename('db-sync', 'copy-db')
  context.db.write(() => context.db.run("UPDATE sm_renames SET referrers = '[]'"))
  await expectUpdates('copy-db')
})

test('a path that first arrives after the rename leads to the renamed skill', async () => {
  const { rename, expectUpdates } = await start(skillText('caller'))
  await rename('db-sync', 'copy-db')
  await expectUpdates('copy-db')
})
