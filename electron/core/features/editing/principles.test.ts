import { expect, test } from 'vitest'
import { LIBRARY, startCore } from '#support/core.ts'

const ENTRY = `${LIBRARY}/foo/SKILL.md`

async function start(principles: string) {
  const core = startCore()
  const { home, act, call } = core
  await act('skills.add', { source: home.skill('source/foo', `## Principles\n\n${principles}`) })
  const revise = (from: string | RegExp, to: string, reason: string) =>
    act('zones.revise', { id: 'foo', text: home.read(ENTRY).replace(from, to), reason })
  const stories = async () =>
    (await call('history.principles', { id: 'foo' })).map(({ events }) =>
      events.map(({ kind, iteration }) => `${kind} ${iteration}`).join(', '),
    )
  return { ...core, revise, stories }
}

test('a principle keeps who added it and why through rewording, removal and rollback', async () => {
  const { act, call, clock, revise, stories } = await start('- Be brief.')
  const replace = { from: '- Be brief.', to: '- Drain the node first.\n- Be brief.' }
  await call('proposals.add', { id: 'foo', replace, reason: 'Requests were dropped' })
  await act('proposals.approve', { proposal: 1 })
  clock.now += 2 * 86_400_000
  await revise('Drain the node first.', 'Always drain each node first.', 'Sharper')
  await act('history.rollback', { id: 'foo', iteration: 1 })
  expect((await call('history.principles', { id: 'foo' })).map(({ current }) => current)).toEqual([
    true,
    false,
  ])
  await act('history.rollback', { id: 'foo', iteration: 2 })

  expect(await stories()).toEqual(['added 2, reworded 3, removed 4, restored 5', 'added 1'])
  const [{ text, events }] = await call('history.principles', { id: 'foo' })
  expect(text).toBe('Drain the node first. (revised 2026-12-31)')
  expect(events[0]).toMatchObject({ proposedBy: expect.any(String), reason: 'Requests were dropped' })
})

test('an unlike principle in the same place is a new one, in Chinese too', async () => {
  const { revise, stories } = await start('- 重启之前先排空节点\n- 回答要简短')
  await revise(/重启[^]*简短/, '重启之前务必先排空每个节点\n- 密钥不得写入日志', '复盘')
  expect(await stories()).toEqual(['added 1, reworded 2', 'added 2', 'added 1, removed 2'])
})

test('an outside edit adds a principle, and its approval dates it', async () => {
  const { home, act, stories } = await start('- Be brief.')
  home.write(ENTRY, home.read(ENTRY).replace('- Be brief.', '- Be brief.\n- Cite sources.'))
  await act('zones.approve', { id: 'foo', reason: 'Agreed' })
  expect(await stories()).toEqual(['added 1', 'added 2, dated 3'])
})
