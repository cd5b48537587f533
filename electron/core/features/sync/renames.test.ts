import { expect, test } from 'vitest'
import { person, skill, writeConversation } from '#support/conversations.ts'
import { codesOf, NOW } from '#support/core.ts'
import { sharedPreset, startTeam, type Member } from '#support/team.ts'

const LINKS = '.claude/skills'

const idsOf = async (member: Member) => (await member.call('skills.list', {})).map(({ id }) => id).sort()
const uidOf = ({ context }: Member, id: string) =>
  context.db.get('SELECT uid FROM sm_skills WHERE id = ?', id)
const rename = (member: Member, id: string, name: string) => member.act('skills.rename', { id, name })

async function expectSettled(...members: Member[]) {
  for (const each of members) await each.sync()
  for (const each of members)
    expect([(await each.sync()).status, await each.waiting()]).toEqual(['unchanged', []])
}

/** The first has renamed `deploy` to `ship` and synced. The second has it linked. */
async function renamed() {
  const { team, a, b } = await sharedPreset()
  await b.act('targets.apply', { presets: ['team'], tools: ['claude-code'] })
  await a.act('releases.create', { id: 'deploy', tag: 'v1.0.0' })
  await rename(a, 'deploy', 'ship')
  await a.sync()
  return { team, a, b, uid: uidOf(b, 'deploy') }
}

test('a rename arrives as a rename, and keeps what the teammate did meanwhile', async () => {
  const { team, a, b, uid } = await renamed()
  await b.install('mine', 'First run ../deploy/SKILL.md.')
  await b.revise('description: ', 'description: Better. ')
  await b.addCard('Drain first')
  await b.act('skills.rate', { id: 'deploy', rating: 'good' })
  expect(codesOf((await b.sync()).plan.notices)).toContain('notice.syncRenameWaits')
  expect(await b.waiting()).toMatchObject([{ skill: 'deploy', renames: 'ship', conflicts: [] }])
  expect(b.home.list(LINKS)).toEqual(['deploy'])

  const history = await b.call('history.list', { id: 'deploy' })
  await b.accept()
  expect([await idsOf(b), uidOf(b, 'ship'), b.home.list(LINKS)]).toEqual([['mine', 'ship'], uid, ['ship']])
  expect((await b.call('history.list', { id: 'ship' })).slice(0, -1)).toEqual(history)
  expect(b.context.db.all('SELECT skill_uid AS uid FROM sm_ratings')).toEqual([uid])
  expect(await b.call('presets.list', {})).toMatchObject([{ listed: ['ship'] }])
  expect(b.read('mine/SKILL.md')).toContain('../ship/SKILL.md')
  await b.sync()
  await a.sync()
  await a.accept()
  await expectSettled(a, b)
  expect(a.read('ship/SKILL.md')).toMatch(/name: ship\ndescription: Better/)
  expect(a.has('ship/references/lesson-drain-first.md')).toBe(true)

  // The old name is free for another skill, although its folder on the remote is not.
  await a.install('deploy', 'Another.')
  await a.act('presets.edit', { name: 'team', add: ['deploy'] })
  await a.sync()
  const joiner = team.member('third')
  await joiner.sync()
  expect(await idsOf(joiner)).toEqual(['deploy', 'ship'])
  expect(joiner.read('deploy/SKILL.md')).toContain('Another.')
  await joiner.act('releases.rollback', { id: 'ship', tag: 'v1.0.0' })
  expect(joiner.read('ship/SKILL.md')).toMatch(/name: ship\ndescription: (?!Better)/)
})

test.each([
  ['theirs', 'ship'],
  ['mine', 'launch'],
])('of two new names, the second to sync chooses: %s', async (take, name) => {
  const { a, b, uid } = await renamed()
  await b.revise('Restart.', 'Reload.')
  await rename(b, 'deploy', 'launch')
  await b.sync()
  await b.accept({ 'SKILL.md': { take } })
  await b.sync()
  await a.sync()
  await a.accept()
  await expectSettled(a, b)
  expect([await idsOf(a), uidOf(b, name), b.home.list(LINKS)]).toEqual([[name], uid, [name]])
  expect(a.read(`${name}/SKILL.md`)).toContain('Reload.')
})

test('a name that is taken harms neither skill, and is offered again once it is free', async () => {
  const { a, b, uid } = await renamed()
  await b.install('ship', 'My own.')
  expect(codesOf((await b.sync()).plan.notices)).toContain('notice.syncRenameBlocked')
  await b.accept()
  await expectSettled(b, a)
  expect([await idsOf(a), uidOf(b, 'deploy'), b.home.list(LINKS)]).toEqual([['ship'], uid, ['deploy']])
  expect(b.read('ship/SKILL.md')).toContain('My own.')

  await rename(b, 'ship', 'boat')
  await b.sync()
  expect(await b.waiting()).toMatchObject([{ renames: 'ship' }])
  await b.reject()
  await expectSettled(b)
  await b.act('log.undo')
  await b.accept()
  expect([await idsOf(b), uidOf(b, 'ship')]).toEqual([['boat', 'ship'], uid])
})

test('a rejected rename leaves each side its name', async () => {
  const { a, b } = await renamed()
  await b.sync()
  await b.reject()
  await expectSettled(b, a)
  expect([await idsOf(a), await idsOf(b)]).toEqual([['ship'], ['deploy']])
})

test.each(['Only a body.\n', '---\ndescription: Has no name.\n---\nBody.\n'])(
  'a skill without a name in its SKILL.md is renamed for everyone (%#)',
  async (text) => {
    const { member } = startTeam()
    const [a, b] = [member('first'), member('second')]
    a.home.write('source/deploy/SKILL.md', text)
    await a.act('skills.add', { source: a.home.path('source/deploy') })
    for (const each of [a, b]) await each.sync()
    await rename(a, 'deploy', 'ship')
    for (const each of [a, b]) await each.sync()
    await b.accept()
    expect([await idsOf(b), b.read('ship/SKILL.md')]).toEqual([['ship'], a.read('ship/SKILL.md')])
    await expectSettled(a, b)
  },
)

test('uses under the old name and the new one count for a skill whose rename arrived', async () => {
  const { b } = await renamed()
  await b.sync()
  await b.accept()
  writeConversation(b.home, NOW - 3_600_000, [person('Go'), skill('deploy'), person('Again'), skill('ship')])
  await b.call('app.scan', {})
  expect((await b.call('skills.show', { id: 'ship' })).usage.byTool).toMatchObject([{ uses: 2 }])
})
