import { expect, test } from 'vitest'
import { LIBRARY, startCore } from '#support/core.ts'
import { startTeam } from '#support/team.ts'

const POOL = { title: 'Pool in transaction mode', solution: 'Turn off prepared statements behind pgbouncer.' }

async function start() {
  const core = startCore()
  await core.addSkills('walrus', 'heron', 'lemur')
  const match = async (text: string) =>
    (await core.call('agents.match', { text })).map(({ id, card }) => [id, card?.title])
  return { ...core, match }
}

test('a few words of a card find its skill and name the card, as soon as it is written, edited or undone', async () => {
  const { act, call, match } = await start()
  expect(await match('pgbouncer statements')).toEqual([])
  await act('cards.add', { id: 'walrus', card: POOL })
  await act('cards.add', {
    id: 'walrus',
    card: { title: '先迁移再发布', solution: '数据库连接超时就重跑迁移' },
  })
  expect(await match('pgbouncer statements')).toEqual([['walrus', POOL.title]])
  expect(await match('连接超时')).toEqual([['walrus', '先迁移再发布']])
  expect(await call('agents.search', { text: 'pgbouncer', limit: 3 })).toMatchObject([
    { id: 'walrus', card: { slug: 'pool-in-transaction-mode' } },
  ])

  await act('cards.edit', { id: 'walrus', slug: POOL.title, card: { solution: 'Use odyssey.' } })
  expect([await match('pgbouncer statements'), await match('odyssey')]).toEqual([
    [],
    [['walrus', POOL.title]],
  ])
  await act('log.undo', {})
  expect([await match('pgbouncer statements'), await match('odyssey')]).toEqual([
    [['walrus', POOL.title]],
    [],
  ])
})

test('a skill is listed once, and a request for the skill itself names no card', async () => {
  const { act, match } = await start()
  for (const title of ['One pool', 'Two pools'])
    await act('cards.add', { id: 'walrus', card: { ...POOL, title } })
  expect(await match('pgbouncer statements')).toHaveLength(1)
  expect(await match('walrus')).toEqual([['walrus', undefined]])
})

test('cards do not make the words of other skills look common', async () => {
  const { act, call } = await start()
  const confidence = async () => (await call('agents.match', { text: 'heron' }))[0]?.confidence
  const before = await confidence()
  for (const title of ['One', 'Two', 'Three'])
    await act('cards.add', {
      id: 'heron',
      card: { title, solution: 'Let the heron stand on one leg all day.' },
    })
  expect(await confidence()).toBeGreaterThanOrEqual(before)
})

test('a card that adopted its skill is not found once that is undone', async () => {
  const { home, act, call, match } = await start()
  home.skill('.claude/skills/loose')
  await call('app.scan', {})
  await act('cards.add', { id: 'loose', card: POOL })
  expect(await match('pgbouncer statements')).toEqual([['loose', POOL.title]])
  await act('log.undo', {})
  expect(await match('pgbouncer statements')).toEqual([])
})

test.each(['.claude/skills/loose', `${LIBRARY}/walrus`])(
  'a card that is added, edited or deleted by hand in %s reaches the next search',
  async (folder) => {
    const { home, call } = await start()
    home.skill('.claude/skills/loose')
    const found = async (text: string) =>
      (await call('agents.search', { text, limit: 3 })).map(({ card }) => card?.title)
    const card = `${folder}/references/lesson-pool.md`
    expect(await found('pgbouncer')).toEqual([])
    home.write(card, '# Pool\n\n## Solution\n\nUse pgbouncer.\n')
    expect(await found('pgbouncer')).toEqual(['Pool'])
    home.write(card, '# Pool\n\n## Solution\n\nUse odyssey.\n')
    expect([await found('pgbouncer'), await found('odyssey')]).toEqual([[], ['Pool']])
    home.delete(card)
    expect(await found('odyssey')).toEqual([])
  },
)

test('a card that a sync brings is found at once', async () => {
  const [author, reader] = Object.values(await startTeam().pair())
  const match = () => reader.call('agents.match', { text: POOL.solution })
  expect(await match()).toEqual([])
  await author.act('cards.add', { id: 'deploy', card: POOL })
  await author.sync()
  await reader.sync()
  expect(await match()).toMatchObject([{ id: 'deploy', card: { title: POOL.title } }])
})
