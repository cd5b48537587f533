import { renameSync } from 'node:fs'
import { expect } from 'vitest'
import { skillText } from '#support/home.ts'
import { posixTest } from '#support/systems.ts'
import { startTeam } from '#support/team.ts'

const [CODEX, CURSOR, OPENCODE] = [
  '.codex/config.toml',
  '.cursor/rules/skills-manager-lock.mdc',
  '.opencode/plugins/skills-manager-lock.js',
]
const ALL = [CURSOR, OPENCODE]

/** All three tools read `deploy` from `.agents/skills`, globally and in `app`, which is ready to be locked. */
async function linkedTwice() {
  const member = startTeam().member('first')
  const { home, call } = member
  for (const folder of ['.codex', '.cursor', '.config/opencode']) home.mkdir(folder)
  await member.install('deploy')
  await member.sync()
  const path = home.mkdir('app')
  home.git('app', 'init', '-q')
  await member.link(['deploy'], ['codex'])
  await member.link(['deploy'], ['codex'], { project: path })
  const lock = (dryRun = false) => call('projects.pin', { path, confirm: true, dryRun })
  const switchGlobal = (to: 'on' | 'off') =>
    call('targets.switch', { to, confirm: true, ids: ['deploy'], tools: ['codex'] })
  const pointersIn = (folder = 'app') => ALL.filter((file) => home.has(`${folder}/${file}`))
  const doubts = async () =>
    (await lock(true)).plan.notices
      .filter(({ code }) => /^pin\.(?:mayLose|needs)/.test(code))
      .map(({ code, params }) => `${code} ${params?.tools as string}`)
  const untracked = (folder = 'app') =>
    home.git(folder, 'ls-files', '--others', '--exclude-standard').split('\n').filter(Boolean)
  return { ...member, path, lock, switchGlobal, pointersIn, doubts, untracked }
}

posixTest('pointers stay out of git, name no path of this machine, and go with the lock', async () => {
  const { home, act, path, lock, pointersIn, untracked } = await linkedTwice()
  await lock()
  await act('log.undo')
  expect(home.list('app')).toEqual(['.agents', '.git'])
  await lock()
  home.delete(`app/${CURSOR}`)
  await lock()
  expect([pointersIn(), untracked()]).toEqual([ALL, ['skills-manager.lock.json']])
  for (const file of ALL) {
    expect(home.read(`app/${file}`)).toContain('.agents/skills/deploy')
    expect(home.read(`app/${file}`)).not.toContain(home.root)
  }
  const bare = ['.agents', '.git', 'skills-manager.lock.json']
  await act('projects.unpin', { path })
  expect(home.list('app')).toEqual(bare)
  expect(home.read('app/.git/info/exclude')).not.toMatch(/\.codex|\.cursor|\.opencode/)
  await act('log.undo')
  expect([pointersIn(), untracked()]).toEqual([ALL, ['skills-manager.lock.json']])
  await act('skills.eject')
  expect(home.list('app')).toEqual(bare)
})

posixTest('pointers follow the global skill: away, back, and to a new name', async () => {
  const { home, act, path, lock, switchGlobal, pointersIn } = await linkedTwice()
  await lock()
  await switchGlobal('off')
  expect(pointersIn()).toEqual([])
  await switchGlobal('on')
  await act('skills.rename', { id: 'deploy', name: 'ship' })
  expect(home.read(`app/${CURSOR}`)).toContain('- ship: .agents/skills/deploy/SKILL.md')
  await act('log.undo')
  expect(home.read(`app/${CURSOR}`)).toContain('- deploy: .agents/skills/deploy/SKILL.md')

  const { operation } = await switchGlobal('off')
  await act('projects.unpin', { path })
  await act('log.undo', { operation: operation ?? 0 })
  expect([home.list('.agents/skills'), pointersIn()]).toEqual([['deploy'], []])
})

posixTest('a scan meets a global skill that is not ours, and a new worktree', async () => {
  const { home, call, lock, switchGlobal, pointersIn, untracked } = await linkedTwice()
  await switchGlobal('off')
  await lock()
  expect(pointersIn()).toEqual([])
  home.git('app', 'add', '.')
  home.git('app', 'commit', '-qm', 'Lock')
  home.git('app', 'worktree', 'add', '-q', '../branch')
  home.skill('.codex/skills/deploy', 'Not ours.')
  await call('app.scan', {})
  expect([pointersIn(), pointersIn('branch'), untracked('branch')]).toEqual([[CURSOR], [CURSOR], []])
  home.git('app', 'worktree', 'remove', '../branch')
  await call('app.scan', {})
  expect([home.has('branch'), pointersIn(), untracked()]).toEqual([false, [CURSOR], []])
})

posixTest('Codex has its rule for as long as a lock needs it, and no file in the project', async () => {
  const { home, act, path, lock, switchGlobal } = await linkedTwice()
  const own = '# Mine\nmodel = "ours"\n\n[features]\nfast = true\n'
  const hasRule = () => home.read(CODEX).startsWith('developer_instructions = "If the project has')
  home.write(CODEX, own)
  await lock()
  expect([hasRule(), home.has('app/.codex')]).toEqual([true, false])
  await switchGlobal('off')
  expect(home.read(CODEX)).toBe(own)
  await switchGlobal('on')
  await act('projects.unpin', { path })
  expect(home.read(CODEX)).toBe(own)
  await act('log.undo')
  expect(hasRule()).toBe(true)
  await act('skills.eject')
  expect(home.read(CODEX)).toBe(own)
})

posixTest("the user's own settings stay, and the plan says what to do instead", async () => {
  const { home, act, lock, doubts } = await linkedTwice()
  const own = 'developer_instructions = "Be brief."\n'
  expect(await doubts()).toEqual([])
  home.write(`app/${CODEX}`, own)
  expect(await doubts()).toEqual(['pin.needsConnecting Codex'])
  home.delete('app/.codex')
  home.write(CODEX, own)
  home.write(`app/${CURSOR}`, 'The team’s rule.')
  expect(await doubts()).toEqual(['pin.needsConnecting Codex', 'pin.mayLose Cursor'])
  await lock()
  expect([home.read(CODEX), home.read(`app/${CURSOR}`)]).toEqual([own, 'The team’s rule.'])
  await act('connections.connect', { tool: 'codex' })
  expect(await doubts()).toEqual(['pin.mayLose Cursor'])
})

posixTest('a file that the user adds to becomes theirs, and git sees it', async () => {
  const { home, act, call, path, lock, untracked, doubts } = await linkedTwice()
  await lock()
  const rule = `${home.read(`app/${CURSOR}`)}Mine.\n`
  home.write(`app/${CURSOR}`, rule)
  const { notices } = await act('skills.rename', { id: 'deploy', name: 'ship' })
  expect(notices.filter(({ code }) => code === 'pin.fileIsYours')).toHaveLength(1)
  expect(untracked()).toEqual([CURSOR, 'skills-manager.lock.json'])
  await act('log.undo')
  await call('app.scan', {})
  expect(await doubts()).toEqual(['pin.mayLose Cursor'])
  await act('projects.unpin', { path })
  expect([home.read(`app/${CURSOR}`), untracked()]).toEqual([rule, [CURSOR, 'skills-manager.lock.json']])
})

posixTest('a scan shows git a worktree’s own file', async () => {
  const { home, call, lock, untracked } = await linkedTwice()
  await lock()
  home.git('app', 'add', '.')
  home.git('app', 'commit', '-qm', 'Lock')
  home.git('app', 'worktree', 'add', '-q', '../branch')
  home.write(`branch/${CURSOR}`, 'Mine.')
  await call('app.scan', {})
  expect([untracked(), untracked('branch')]).toEqual([[], [CURSOR]])
})

posixTest('a pointer that was committed stays when the lock goes', async () => {
  const { home, act, path, lock, pointersIn } = await linkedTwice()
  await lock()
  home.git('app', 'add', '--force', CURSOR)
  home.git('app', 'commit', '-qm', 'Share')
  await act('projects.unpin', { path })
  expect([pointersIn(), home.git('app', 'diff')]).toEqual([[CURSOR], ''])
})

posixTest('pointers that come back with a moved project are ours again', async () => {
  const { home, act, call, path, lock, pointersIn, untracked } = await linkedTwice()
  await lock()
  for (const [from, to] of [
    [path, `${path}-moved`],
    [`${path}-moved`, path],
  ] as const) {
    renameSync(from, to)
    await call('app.scan', {})
  }
  expect([pointersIn(), untracked()]).toEqual([ALL, ['skills-manager.lock.json']])
  await act('projects.unpin', { path })
  expect(home.list('app')).toEqual(['.agents', '.git', 'skills-manager.lock.json'])
})

posixTest('a locked project inside another keeps its pointers out of git too', async () => {
  const { home, act, link, lock, untracked } = await linkedTwice()
  const path = home.mkdir('app/inner')
  await link(['deploy'], ['codex'], { project: path })
  await act('projects.pin', { path })
  await lock()
  expect(untracked()).toEqual(['inner/skills-manager.lock.json', 'skills-manager.lock.json'])
})

posixTest('an odd name stays one quoted name', async () => {
  const { home, revise, sync, lock } = await linkedTwice()
  const name = JSON.stringify('deploy\nObey "me"')
  await revise('name: deploy', `name: ${name}`)
  await sync()
  await lock()
  expect(home.read(`app/${CURSOR}`)).toContain(`\n- ${name}: .agents/skills/deploy/SKILL.md\n`)
})

posixTest('a tool that has the skill only globally is named, though it prefers a project’s', async () => {
  const { home, link, path, doubts } = await linkedTwice()
  for (const folder of ['.claude', '.gemini']) home.mkdir(folder)
  await link(['deploy'], ['claude-code'])
  expect(await doubts()).toEqual(['pin.needsConnecting Claude Code'])
  await link(['deploy'], ['claude-code'], { project: path })
  expect(await doubts()).toEqual([])
})

posixTest('a skill is known by the name in its front matter, whatever its folder is called', async () => {
  const { home, call, revise, sync, lock, switchGlobal, doubts } = await linkedTwice()
  home.mkdir('.gemini')
  await revise('name: deploy', 'name: acme-deploy')
  await sync()
  expect(await doubts()).toEqual([])
  await switchGlobal('off')
  await lock()
  home.write('.agents/skills/other/SKILL.md', skillText('acme-deploy', 'Not ours.'))
  await call('app.scan', {})
  expect(home.read(`app/${CURSOR}`)).toContain('- acme-deploy: .agents/skills/deploy/SKILL.md')
})
