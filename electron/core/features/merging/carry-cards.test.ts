import { expect, test } from 'vitest'
import { CARD, codesOf, LIBRARY, startCore } from '#support/core.ts'

test('a replaced skill keeps its cards, and undo brings the old folder back', async () => {
  const { home, act, call } = startCore()
  await act('skills.add', { source: home.skill('one/deploy', 'Old.') })
  await act('cards.add', { id: 'deploy', card: CARD })
  await act('cards.add', { id: 'deploy', card: { ...CARD, title: 'Retired' } })
  await act('cards.retire', { id: 'deploy', slug: 'retired' })
  const before = home.tree(LIBRARY)
  home.write('two/deploy/references/lesson-drain-first.md', '# Their own\n')
  home.write('two/deploy/references-old.md', 'Sorts between a folder and its files.')
  await act('skills.add', { source: home.skill('two/deploy', 'New.'), onClash: 'replace' })

  expect(home.read(`${LIBRARY}/deploy/SKILL.md`)).toContain('New.')
  const cards = await call('cards.list', { id: 'deploy' })
  expect(cards.map(({ title }) => title).sort()).toEqual(['Drain first', 'Retired', 'Their own'])
  expect(home.read(`${LIBRARY}/deploy/references/LESSONS.md`)).toMatch(/Drain first[^]*Their own/)
  await act('log.undo')
  expect(home.tree(LIBRARY)).toEqual(before)
})

test('undoing an addition asks before it takes a card that was written by hand since', async () => {
  const { home, act, call } = startCore()
  await act('skills.add', { source: home.skill('source/deploy') })
  expect((await call('log.undo', { dryRun: true })).plan.consents).toEqual([])
  home.write(`${LIBRARY}/deploy/references/lesson-vet.md`, '# Vet\n')
  expect(codesOf((await call('log.undo', {})).plan.consents)).toEqual(['consent.undoLaterWork'])
  expect(home.has(`${LIBRARY}/deploy/references/lesson-vet.md`)).toBe(true)
})
