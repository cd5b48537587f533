import { expect, test } from 'vitest'
import { CARD, codesOf, NOW, refusal } from '#support/core.ts'
import { person, skill, writeConversation } from '#support/conversations.ts'
import { writeRunnable } from '#support/runnable.ts'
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
  await a.call('app.scan', {})
  a.home.write('branch/.claude/skills/deploy/references/lesson-wait.md', '# Wait\n\n## Solution\n\nWait.\n')
  await a.call('app.scan', {})
  expect(a.has('deploy/references/lesson-wait.md')).toBe(true)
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
  expect(await statesOf(a)).toEqual([false, 'deploy pinned'])
  // The copy is no longer ours, and the repository is new.
  await a.act('skills.eject')
  a.home.git('app', 'init', '-q')
  const untracked = a.home.git('app', 'ls-files', '--others', '--exclude-standard')
  expect(untracked.match(/(?<=deploy\/).+/g)).toEqual(['.gitignore', 'SKILL.md'])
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

test('an agent in the project loads, finds and is told of the locked version', async () => {
  const { a } = await locked()
  await a.revise('Restart.', 'Reboot.')
  a.write('deploy/later.md', 'Later.')
  const [cwd, path] = [a.home.mkdir('app/src'), a.home.path(HELD)]
  const loaded = await a.call('agents.load', { id: 'deploy', tool: 'claude-code', cwd })
  expect(loaded).toMatchObject({ path, text: heldText(a), files: [] })
  await expect(a.call('agents.load', { id: 'deploy', file: 'later.md', cwd })).rejects.toMatchObject(
    refusal('error.noSuchPath'),
  )
  expect(await a.call('agents.search', { text: 'deploy', limit: 5, cwd })).toMatchObject([{ path }])
  expect((await a.call('agents.top', { cwd })).skills).toMatchObject([{ path }])
  expect((await a.call('agents.load', { id: 'deploy', cwd: a.home.path() })).text).toContain('Reboot.')
  a.home.delete(HELD)
  await expect(a.call('agents.load', { id: 'deploy', cwd })).rejects.toMatchObject(refusal('pin.absent'))
})

posixTest('the locked code runs in the project, and needs trust of its own', async () => {
  const a = startTeam().member('first')
  await a.act('skills.add', { source: writeRunnable(a.home, 'source/echo', { handler: 'return { n: 1 }' }) })
  await a.sync()
  const cwd = a.home.mkdir('app')
  await a.link(['echo'], ['claude-code'], { project: cwd })
  await a.act('projects.pin', inApp(a))
  a.write('echo/handler.cjs', a.read('echo/handler.cjs').replace('n: 1', 'n: 2'))
  await a.act('runnables.trust', { id: 'echo' })
  expect(await a.call('agents.run', { id: 'echo', input: {}, cwd })).toMatchObject({ error: 'untrusted' })
  await a.act('runnables.trust', { id: 'echo', cwd })
  expect((await a.call('runnables.run', { id: 'echo', cwd })).output).toEqual({ n: 1 })
  expect((await a.call('runnables.run', { id: 'echo' })).output).toEqual({ n: 2 })
})

const ALIAS = '.claude/skills/_deploy'
const LOCAL = 'app/.claude/settings.local.json'
const switchesIn = ({ home }: Member, file: string) =>
  home.has(file) ? JSON.parse(home.read(file)).skillOverrides : undefined
const faultsOf = async ({ call }: Member) =>
  (await call('targets.status', {})).flatMap(({ list }) => list.unloadable)

posixTest('a global link makes way for the pinned copy, until the project is unlocked', async () => {
  const { a } = await locked()
  const { home } = a
  home.mkdir('.claude')
  home.git('app', 'init', '-q')
  await a.act('projects.pin', inApp(a))
  const state = () => [
    home.isLink(ALIAS),
    switchesIn(a, LOCAL),
    home.git('app', 'ls-files', '--others', '--exclude-standard').trim(),
  ]
  const [held, free] = [
    [true, { _deploy: 'off' }, 'skills-manager.lock.json'],
    [false, undefined, 'skills-manager.lock.json'],
  ]
  await a.link(['deploy'], ['claude-code'])
  expect(state()).toEqual(held)
  await a.call('app.scan', {})
  expect(await faultsOf(a)).toEqual([])
  const targets = (await a.call('targets.status', {})).filter(({ tool }) => tool === 'claude-code')
  expect(
    targets.map(({ entries, list }) => [entries.map(({ name }) => name), list.skills.described]),
  ).toEqual([
    [['deploy'], ['deploy']],
    [['deploy'], ['deploy']],
  ])
  expect(
    (await a.call('agents.load', { id: 'deploy', tool: 'claude-code', cwd: home.path('app') })).path,
  ).toBe(home.path(HELD))

  await a.act('projects.unpin', inApp(a))
  expect(state()).toEqual(free)
  await a.act('log.undo')
  expect(state()).toEqual(held)
  await a.act('targets.switch', { to: 'off', ids: ['deploy'], tools: ['claude-code'] })
  expect(state()).toEqual(free)
  await a.act('log.undo')
  home.delete(ALIAS)
  home.delete(LOCAL)
  await a.call('app.scan', {})
  expect(state()).toEqual(held)

  await a.act('skills.rename', { id: 'deploy', name: 'ship' })
  expect([home.list('.claude/skills'), switchesIn(a, LOCAL)]).toEqual([['_ship', 'ship'], { _ship: 'off' }])
  await a.act('log.undo')
  expect(state()).toEqual(held)
  // Claude Code keeps the user's permissions in the same file.
  home.write(LOCAL, '{"skillOverrides":{"_deploy":"off"},"permissions":{"allow":[]}}')
  await a.act('projects.unpin', inApp(a))
  home.write(LOCAL, home.read(LOCAL).replace('[]', '["Bash"]'))
  await a.act('log.undo')
  expect(state()).toEqual(held)
  await a.act('skills.eject')
  expect(home.list('.claude/skills')).toEqual(['deploy'])
  expect(JSON.parse(home.read(LOCAL))).toEqual({ permissions: { allow: ['Bash'] } })
})

posixTest('the alias is switched as its skill is, and its uses are the skill’s', async () => {
  const { a } = await locked()
  const { home } = a
  home.write('.claude/settings.json', '{"skillOverrides":{"deploy":"name-only"}}')
  home.write('other/.claude/settings.json', '{"skillOverrides":{"deploy":"off"}}')
  await a.act('projects.add', { path: home.path('other') })
  await a.link(['deploy'], ['claude-code'])
  const switches = () =>
    ['.claude/settings.json', 'other/.claude/settings.local.json'].map((file) => switchesIn(a, file)?._deploy)
  expect(switches()).toEqual(['name-only', 'off'])
  home.write('.claude/settings.json', '{"skillOverrides":{"_deploy":"name-only"}}')
  home.write('other/.claude/settings.json', '{ broken')
  await a.call('app.scan', {})
  expect(switches()).toEqual([undefined, undefined])

  await a.act('projects.unpin', inApp(a))
  writeConversation(home, NOW - 3_600_000, [person('Ship it'), skill('_deploy')])
  await a.call('app.scan', {})
  expect((await a.call('skills.show', { id: 'deploy' })).usage.byTool).toMatchObject([{ uses: 1 }])
})

posixTest('status and doctor name a global skill that cannot make way', async () => {
  const { a } = await locked()
  a.home.skill('.claude/skills/deploy', 'Another.')
  await a.call('app.scan', {})
  expect(await faultsOf(a)).toMatchObject([{ path: a.home.path(HELD), fault: { code: 'pin.losesToOther' } }])
  expect(a.home.list('.claude/skills')).toEqual(['deploy'])

  a.home.delete('.claude/skills/deploy')
  await a.link(['deploy'], ['claude-code'])
  await a.revise('name: deploy', 'name: Deploy it')
  // Without its name in the front matter, a command file keeps `/deploy` working in other projects.
  const listed = () => ['skills', 'commands'].map((folder) => a.home.list(`.claude/${folder}`))
  expect(listed()).toEqual([['_deploy', 'deploy'], ['deploy.md']])
  await a.revise('name: Deploy it', 'name: Deploy it\ncontext: fork')
  expect(a.home.read('.claude/commands/deploy.md')).toContain('Call the skill _deploy')
  // The user's own command would take the name.
  a.home.write('.claude/commands/deploy.md', 'Mine')
  await a.call('app.scan', {})
  expect(listed()).toEqual([['deploy'], ['deploy.md']])
  expect(JSON.stringify(await a.call('doctor.check', {}))).toContain('pin.losesToOurs')
  await a.act('targets.switch', { to: 'off', ids: ['deploy'], tools: ['claude-code'] })
  expect(await faultsOf(a)).toEqual([])
  const asker = { tool: 'claude-code', cwd: a.home.path('app') }
  expect((await a.call('agents.load', { id: 'deploy', ...asker })).path).toBe(a.home.path(HELD))
})

test("a source's skill that was only renamed and released is locked at its commit, and updates cleanly", async () => {
  const { server, member } = startTeam()
  const [a, b] = [member('first'), member('second')]
  const publish = (version: string, body: string) => {
    const fields = `name: deploy\nversion: ${version}\ndescription: Deploys.`
    server.write('upstream/deploy/SKILL.md', `---\n${fields}\n---\n${body}\n`)
    for (const args of [
      ['init', '-q'],
      ['add', '.'],
      ['commit', '-qm', body],
    ])
      server.git('upstream', ...args)
  }
  publish('0.1.0', 'One.')
  await a.act('skills.add', { source: `file://${server.path('upstream')}` })
  await a.act('skills.rename', { id: 'deploy', name: 'ship' })
  await a.act('releases.create', { id: 'ship', tag: 'v1.0.0' })
  await a.link(['ship'], ['claude-code'], { project: a.home.mkdir('app') })
  expect((await a.act('projects.pin', inApp(a))).failures).toEqual([])
  b.home.write(FILE, a.home.read(FILE))
  await b.act('projects.install', inApp(b))
  expect(b.home.read('app/.claude/skills/ship/SKILL.md')).toContain('name: ship')
  expect((await b.call('projects.pin', inApp(b))).status).toBe('unchanged')

  for (const [theirs, kept, body] of [
    ['0.1.0', '1.0.0', 'Two.'],
    ['2.0.0', '2.0.0', 'Three.'],
    ['3.0.0', '3.0.0', 'Four.'],
  ] as const) {
    publish(theirs, body)
    expect((await a.act('updates.apply', { ids: ['ship'] })).failures).toEqual([])
    expect(a.read('ship/SKILL.md')).toBe(
      `---\nname: ship\nversion: ${kept}\ndescription: Deploys.\nmetadata:\n  version: ${kept}\n---\n${body}\n`,
    )
  }
  await a.act('zones.revise', { id: 'ship', text: `${a.read('ship/SKILL.md')}Mine.\n`, reason: 'Why' })
  expect(codesOf((await a.call('projects.pin', inApp(a))).plan.failures)).toEqual(['error.pinEdited'])
})
