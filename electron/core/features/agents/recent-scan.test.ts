import { expect, test } from 'vitest'
import { LIBRARY, startCore } from '#support/core.ts'

test('in a large library, searches share a scan and still see what matters', async () => {
  const { home, act, call, clock, addSkills } = startCore()
  for (let number = 0; number < 101; number++) home.skill(`${LIBRARY}/other-${number}`)
  const found = async (text: string) => (await call('agents.search', { text, limit: 3 })).map(({ id }) => id)
  expect(await found('walrus')).toEqual([])

  await addSkills('walrus', 'heron')
  home.skill('.claude/skills/loose', '', 'Feed the otters.')
  expect([await found('walrus'), await found('otters')]).toEqual([['walrus'], ['loose']])
  await act('cards.add', { id: 'heron', card: { title: 'Pool', solution: 'Use pgbouncer.' } })
  expect(await found('pgbouncer')).toEqual(['heron'])

  home.skill(`${LIBRARY}/walrus`, 'Nobody approved this.')
  home.skill('.claude/skills/loose', '', 'Feed the badgers.')
  expect([await found('walrus'), await found('otters')]).toEqual([[], []])

  home.write(`${LIBRARY}/other-7/references/lesson-pool.md`, '# Pool\n\n## Solution\n\nUse odyssey.\n')
  clock.now += 180_000
  expect(await found('odyssey')).toEqual(['other-7'])
})
