import { chmodSync } from 'node:fs'
import { createServer } from 'node:http'
import { expect, onTestFinished, test, vi } from 'vitest'
import { startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { posixTest } from '#support/systems.ts'
import { sharedPreset } from '#support/team.ts'
import { Upstream } from '#support/upstream.ts'
import { listen } from '#support/web.ts'
import { checkSourcesIfDue, syncIfDue } from './errands.ts'
import { watchLibrary } from './watch.ts'

const HOUR_MS = 3_600_000
const { signal } = new AbortController()
const ENTRY = 'deploy/SKILL.md'

async function withSource() {
  const started = startCore()
  const upstream = new Upstream(started.home, { [ENTRY]: skillText('deploy', 'One.') })
  await started.act('skills.add', { source: 'acme/skills' })
  const state = async () => (await started.call('skills.list', {}))[0]?.update
  const after = async (hours: number) => {
    started.clock.now += hours * HOUR_MS
    await checkSourcesIfDue(started.core, signal)
    return state()
  }
  const redirect = (to: string) =>
    started.home.write('.gitconfig', `[url "${to}/"]\ninsteadOf = https://github.com/\n`)
  return { ...started, upstream, state, after, redirect }
}

test('an open app checks the sources once a day, and changes no skill', async () => {
  const { core, home, upstream, state, after } = await withSource()
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
  onTestFinished(() => void vi.useRealTimers())
  const watching = watchLibrary(core, () => {})
  vi.advanceTimersByTime(10_000)
  await vi.waitFor(async () => expect(await state()).toBe('current'), { timeout: 20_000 })
  await watching.stop()

  upstream.commit({ [ENTRY]: skillText('deploy', 'Two.') })
  expect([await after(23), await after(1)]).toEqual(['current', 'available'])
  expect(home.read(`.skills-manager/skills/${ENTRY}`)).toContain('One.')
})

test('the daily check reads a local source of any size', async () => {
  const { core, home, act, call } = startCore()
  for (let index = 0; index <= 500; index++) home.skill(`large/skill-${index}`)
  await act('skills.add', { source: home.path('large') })
  home.skill('large/skill-0', 'Newer.')
  await checkSourcesIfDue(core, signal)
  const skills = await call('skills.list', {})
  expect(skills.flatMap(({ id, update }) => (update === 'available' ? id : []))).toEqual(['skill-0'])
})

test('the daily check rests while the window is in use, and holds up no change', async () => {
  const { core, home, act, call } = startCore()
  for (let index = 0; index < 20; index++) home.skill(`large/skill-${index}`)
  await act('skills.add', { source: home.path('large') })
  home.skill('large/skill-0', 'Newer.')
  // Every step then ends its slice of time.
  let seconds = process.uptime()
  const uptime = vi.spyOn(process, 'uptime').mockImplementation(() => ++seconds)
  onTestFinished(() => uptime.mockRestore())
  const stateOfFirst = async () => (await call('skills.list', {})).find(({ id }) => id === 'skill-0')?.update

  let [asked, isAway] = [0, false]
  const checking = checkSourcesIfDue(core, signal, () => asked++ === 0 || isAway)
  await vi.waitFor(() => expect(asked).toBeGreaterThan(30), { timeout: 20_000 })
  await act('skills.rate', { id: 'skill-1', rating: 'good' })
  expect(await stateOfFirst()).not.toBe('available')
  isAway = true
  await checking
  expect(await stateOfFirst()).toBe('available')
})

test('offline, the check keeps what it knew, and tries again in an hour', async () => {
  const { home, upstream, after } = await withSource()
  expect(await after(0)).toBe('current')
  const config = home.read('.gitconfig')
  upstream.commit({ [ENTRY]: skillText('deploy', 'Two.') })
  // Without the redirection the source is on the web, which the tests' SKILLS_MANAGER_OFFLINE forbids.
  expect(home.env.SKILLS_MANAGER_OFFLINE).toBe('1')
  home.write('.gitconfig', '')
  expect(await after(24)).toBe('current')
  home.write('.gitconfig', config)
  expect(await after(1)).toBe('available')
})

posixTest('the daily check asks nobody for a password, where a check by hand may', async () => {
  const { home, call, after, redirect } = await withSource()
  const server = await listen(
    createServer((_, response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end()),
  )
  onTestFinished(server.close)
  redirect(server.url)
  home.write('ask', `#!/bin/sh\ntouch "${home.path('asked')}"\necho nobody\n`)
  chmodSync(home.path('ask'), 0o755)
  home.git('.', 'config', '--global', 'core.askPass', home.path('ask'))
  await after(0)
  expect(home.has('asked')).toBe(false)
  await call('updates.check', {})
  expect(home.has('asked')).toBe(true)
})

test('automatic sync is off until it is turned on, agrees to nothing, and shows its failure until one succeeds', async () => {
  const { team, a, b } = await sharedPreset()
  const later = async () => {
    a.clock.now += HOUR_MS
    await syncIfDue(a.core, signal)
    return a.call('sync.status', {})
  }
  await a.addCard('Drain first')
  await a.install('fresh')
  await a.act('presets.edit', { name: 'team', add: ['fresh'] })
  await b.install('theirs')
  await b.act('presets.edit', { name: 'team', add: ['theirs'] })
  await b.addCard('Watch the queue')
  await b.sync()
  expect((await later()).unpushed).toEqual(['deploy', 'fresh'])

  await a.call('settings.update', { autoSync: true })
  expect(await later()).toMatchObject({ unpushed: ['fresh'], waiting: 1, trouble: undefined })
  expect(team.show('skills/deploy/references/LESSONS.md')).toMatch(/Drain first[^]*Watch the queue/)
  expect([team.files().join(), a.has('theirs')]).toEqual([expect.not.stringContaining('fresh'), false])
  expect((await a.sync({ confirm: false })).status).toBe('needs-consent')

  team.server.write('team.git/HEAD', 'broken')
  expect((await later()).trouble).toBeDefined()
  team.server.write('team.git/HEAD', 'ref: refs/heads/main\n')
  a.clock.now += 1
  await a.sync()
  expect(await a.call('sync.status', {})).toMatchObject({ unpushed: [], trouble: undefined })
  expect(team.show('presets/team.json')).toContain('fresh')
})
