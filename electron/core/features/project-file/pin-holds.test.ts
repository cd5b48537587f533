import { expect, test } from 'vitest'
import { CARD, codesOf, NOW } from '#support/core.ts'
import { person, skill, writeConversation } from '#support/conversations.ts'
import { posixTest } from '#support/systems.ts'
import { startTeam, type Member } from '#support/team.ts'

const FILE = 'app/skills-manager.lock.json'
const HELD = 'app/.claude/skills/deploy'

const inApp = (member: Member) => ({ path: member.home.path('app'), confirm: true })
const heldText = ({ home }: Member) => home.read(`${HELD}/SKILL.md`)

async function statesOf({ call, home }: Member) {
  const targets = await call('targets.status', {})
  const target = targets.find(({ tool, project }) => tool === 'claude-code' && project === home.path('app'))
  return [target?.outdated, ...(target?.entries ?? []).map(({ name, state }) => `${name} ${state}`)]
}

/** Both homes sync `deploy`. One locks the project, and the other installs it. */
async function locked() {
  const team = startTeam()
  const [a, b] = await team.pair()
  await a.link(['deploy'], ['claude-code'], { project: a.home.mkdir('app') })
  const pass = async (to = b) => {
    expect((await a.act('projects.pin', inApp(a))).failures).toEqual([])
    to.home.write(FILE, a.home.read(FILE))
    await to.act('projects.install', inApp(to))
  }
  await pass()
  return { team, a, b, pass }
}

test('a pin holds through an edit and a sync in both homes, until the project is locked again', async () => {
  const { a, b, pass } = await locked()
  const before = heldText(a)
  expect(await statesOf(b)).toEqual([false, 'deploy pinned'])
  await a.revise('Restart.', 'Reboot.')
  await a.sync()
  await b.sync()
  await b.accept()
  for (const each of [a, b]) {
    await each.call('app.scan', {})
    await each.call('doctor.fix', { confirm: true })
    const project = each.home.path('app')
    await each.call('targets.apply', { presets: ['preset-0'], tools: ['claude-code', 'cursor'], project })
    expect(each.read('deploy/SKILL.md')).toContain('Reboot.')
    expect([heldText(each), each.home.read('app/.cursor/skills/deploy/SKILL.md')]).toEqual([before, before])
    expect(await statesOf(each)).toEqual([false, 'deploy pinned-behind'])
  }
  await pass()
  for (const each of [a, b]) expect(await statesOf(each)).toEqual([false, 'deploy pinned'])
  await a.act('history.rollback', { id: 'deploy', iteration: 1 })
  expect([heldText(a), heldText(b)]).toEqual([b.read('deploy/SKILL.md'), b.read('deploy/SKILL.md')])
})

posixTest('a pin holds through a rename, a changed preset and a removal, also in a worktree', async () => {
  const { a } = await locked()
  const before = heldText(a)
  for (const args of [
    ['init', '-q'],
    ['add', 'skills-manager.lock.json'],
    ['commit', '-qm', 'Lock'],
    ['worktree', 'add', '-q', '../branch'],
  ])
    a.home.git('app', ...args)
  await a.act('skills.rename', { id: 'deploy', name: 'ship' })
  expect(await statesOf(a)).toEqual([false, 'deploy pinned-behind'])
  await a.act('presets.edit', { name: 'preset-0', remove: ['ship'] })
  await a.call('targets.apply', {
    presets: ['preset-0'],
    tools: ['claude-code'],
    project: inApp(a).path,
    confirm: true,
  })
  await a.act('skills.remove', { ids: ['ship'] })
  await a.call('doctor.fix', { confirm: true })
  expect(await a.list()).toEqual([])
  expect([heldText(a), a.home.read('branch/.claude/skills/deploy/SKILL.md')]).toEqual([before, before])
  await a.act('targets.unapply', { tools: ['claude-code'], project: inApp(a).path })
  expect(a.home.has(HELD)).toBe(false)
})

test('someone who does not sync keeps one skill through newer pins, with its new name', async () => {
  const { team, a, pass } = await locked()
  const c = team.member('third')
  await a.addCard('Drain first')
  await a.sync()
  await pass(c)
  await c.act('cards.add', { id: 'deploy', card: { ...CARD, title: 'Mine' } })
  await a.act('skills.rename', { id: 'deploy', name: 'ship' })
  await a.sync()
  await pass(c)
  expect((await c.list()).map(({ id }) => id)).toEqual(['ship'])
  expect(c.has('ship/references/lesson-mine.md')).toBe(true)
  for (const each of [a, c]) expect(each.home.list('app/.claude/skills')).toEqual(['ship'])
})

test('uses of the pinned copy and cards written in it belong to the skill', async () => {
  const { a } = await locked()
  writeConversation(a.home, NOW - 3_600_000, [person('Ship it'), skill('deploy')])
  a.home.write(`${HELD}/references/lesson-wait.md`, '# Wait\n\n## Solution\n\nWait.\n')
  await a.call('app.scan', {})
  expect((await a.call('skills.show', { id: 'deploy' })).usage.byTool).toMatchObject([{ uses: 1 }])
  expect(a.read('deploy/references/LESSONS.md')).toContain('lesson-wait.md')
  expect(await statesOf(a)).toEqual([false, 'deploy pinned-behind'])
})

test('files that sync holds back do not stop a lock, and stay in the copy here', async () => {
  const { a, b, pass } = await locked()
  a.write('deploy/notes.md', 'Plain.\n')
  a.write('deploy/.gitignore', 'cache.txt\n')
  await a.sync()
  a.write('deploy/notes.md', `Mine is in ${a.home.path('work')}.\n`)
  a.write('deploy/config.json', `{"token": "ghp_${'a1B2c3D4e5F6'.repeat(3)}"}\n`)
  a.write('deploy/cache.txt', 'x')
  a.write('deploy/.env', 'KEY=1\n')
  await a.sync()
  expect(codesOf((await a.call('projects.pin', { ...inApp(a), dryRun: true })).plan.notices)).toContain(
    'pin.heldBack',
  )
  await pass()
  expect(a.home.has(`${HELD}/config.json`) && a.home.has(`${HELD}/.env`)).toBe(true)
  expect([b.home.has(`${HELD}/config.json`), b.home.read(`${HELD}/notes.md`)]).toEqual([false, 'Plain.\n'])
  expect((await b.list()).map(({ id }) => id)).toEqual(['deploy'])
})

posixTest('unlocking lets the project follow the library again, and can be undone', async () => {
  const { a } = await locked()
  await a.revise('Restart.', 'Reboot.')
  await a.act('projects.unpin', inApp(a))
  expect(await statesOf(a)).toEqual([false, 'deploy linked'])
  await a.act('log.undo')
  await a.act('presets.delete', { name: 'preset-0' })
  expect(heldText(a)).toContain('Restart.')
  await a.act('skills.remove', { ids: ['deploy'] })
  await a.act('projects.unpin', inApp(a))
  expect(a.home.has(HELD)).toBe(false)
})
