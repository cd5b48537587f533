import { renameSync } from 'node:fs'
import { expect } from 'vitest'
import { person, writeConversation } from '#support/conversations.ts'
import { codesOf, NOW, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { posixTest } from '#support/systems.ts'
import { startTeam } from '#support/team.ts'

/** `deploy` is linked globally and in `code/app`, which is ready to be locked. */
async function linkedTwice() {
  const member = startTeam().member('first')
  const { home, call } = member
  home.mkdir('.claude')
  await member.install('deploy')
  await member.sync()
  const path = home.mkdir('code/app')
  await member.link(['deploy'], ['claude-code'])
  await member.link(['deploy'], ['claude-code'], { project: path })
  const switchesIn = (project: string) => {
    const file = `${project}/.claude/settings.local.json`
    return home.has(file) ? JSON.parse(home.read(file)).skillOverrides : undefined
  }
  const lock = (dryRun = false) => call('projects.pin', { path, confirm: true, dryRun })
  return { ...member, path, lock, switchesIn }
}

posixTest('a plan that takes the pinned copy away counts the global skill that returns', async () => {
  const { call, path, lock } = await linkedTwice()
  await lock()
  for (const { plan } of [
    await call('targets.unapply', { tools: ['claude-code'], project: path, dryRun: true }),
    await call('projects.remove', { path, dryRun: true }),
  ])
    expect(plan.effects).toMatchObject([{ tool: 'claude-code', before: 1, after: 1, removed: [] }])
})

posixTest('the alias leaves with a deleted project, but not with an unplugged disk', async () => {
  const { home, call, lock } = await linkedTwice()
  await lock()
  const afterMoving = async (from: string, to: string) => {
    renameSync(home.path(from), home.path(to))
    await call('app.scan', {})
    return home.list('.claude/skills')
  }
  expect(await afterMoving('code', 'away')).toEqual(['_deploy', 'deploy'])
  await afterMoving('away', 'code')
  expect(await afterMoving('code/app', 'away')).toEqual(['deploy'])
  expect(await afterMoving('away', 'code/app')).toEqual(['_deploy', 'deploy'])
})

posixTest('another project lists its own skill of the name once, and keeps a link to ours', async () => {
  const { home, call, act, link, path, lock, switchesIn } = await linkedTwice()
  home.skill('own/.claude/skills/deploy', 'Its own.')
  await act('projects.add', { path: home.path('own') })
  await link(['deploy'], ['claude-code'], { project: home.mkdir('linked') })
  expect(codesOf((await lock()).plan.notices)).toContain('pin.ownWins')
  expect(['own', 'linked'].map(switchesIn)).toEqual([{ _deploy: 'off' }, undefined])
  const own = (await call('targets.status', {})).find(({ project }) => project === home.path('own'))
  expect([own?.list.skills.described.length, own?.list.unloadable]).toEqual([1, []])

  await act('projects.remove', { path: home.path('own') })
  expect(switchesIn('own')).toBeUndefined()
  await act('log.undo')
  await call('app.scan', {})
  expect(switchesIn('own')).toEqual({ _deploy: 'off' })
  await act('projects.unpin', { path })
  expect(switchesIn('own')).toBeUndefined()
})

posixTest('a skill stays off in a project that is known only from a conversation', async () => {
  const { home, call, act, path, lock, switchesIn } = await linkedTwice()
  home.write('shop/.claude/settings.json', '{"skillOverrides":{"deploy":"off"}}')
  home.git('shop', 'init', '-q')
  writeConversation(home, NOW - 3_600_000, [person('Rename that variable')])
  await call('app.scan', {})
  await lock()
  expect(switchesIn('shop')).toEqual({ _deploy: 'off' })
  expect(home.git('shop', 'ls-files', '--others', '--exclude-standard').trim()).toBe('.claude/settings.json')
  await act('projects.unpin', { path })
  expect(home.list('shop/.claude')).toEqual(['settings.json'])
})

posixTest('undoing an earlier step brings back no alias or switch for a lock that is gone', async () => {
  const { home, call, act, path, lock } = await linkedTwice()
  await lock()
  const { operation } = await call('targets.switch', {
    to: 'off',
    confirm: true,
    ids: ['deploy'],
    tools: ['claude-code'],
  })
  await act('projects.unpin', { path })
  await act('log.undo', { operation: operation ?? 0 })
  expect([home.list('.claude/skills'), home.list('code/app/.claude')]).toEqual([['deploy'], ['skills']])
})

posixTest('after the home has moved, the switches are still ours to take back', async () => {
  const first = await linkedTwice()
  first.home.git('code/app', 'init', '-q')
  await first.lock()
  first.close()
  const home = new Home()
  renameSync(first.home.root, home.root)
  await startCore(home).act('projects.unpin', { path: home.path('code/app') })
  expect([home.list('.claude/skills'), home.list('code/app/.claude')]).toEqual([['deploy'], ['skills']])
  expect(home.read('code/app/.git/info/exclude')).not.toContain('settings')
})
