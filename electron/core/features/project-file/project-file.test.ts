import { expect, test } from 'vitest'
import { codesOf, refusal } from '../../../../test-support/core.ts'
import { startTeam } from '../../../../test-support/team.ts'

const FILE = 'app/skills-manager.lock.json'

/** A project with one skill from a git source, and one from the sync remote. */
async function pinnedProject() {
  const team = startTeam()
  const [a, b] = [team.member('first'), team.member('second')]
  team.server.skill('upstream/skills/lint', 'Version one.')
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'One'],
  ])
    team.server.git('upstream', ...args)
  await a.act('skills.add', { source: `file://${team.server.path('upstream')}` })
  await a.install('deploy')
  await a.sync()
  await a.link(['deploy', 'lint'], ['claude-code'], { project: a.home.mkdir('app') })
  const pin = () => a.call('projects.pin', { path: a.home.path('app') })
  const install = (input = {}) => {
    if (!b.home.has(FILE)) b.home.write(FILE, a.home.read(FILE))
    return b.call('projects.install', { path: b.home.path('app'), confirm: true, ...input })
  }
  expect((await pin()).plan.failures).toEqual([])
  return { team, a, b, pin, install }
}

test('a teammate gets the pinned commits with one consent, and a second run changes nothing', async () => {
  const { team, a, b, pin, install } = await pinnedProject()
  expect(JSON.parse(a.home.read(FILE)).skills).toMatchObject([
    { name: 'deploy', url: team.url, path: 'skills/deploy', commit: team.head() },
    { name: 'lint', url: `file://${team.server.path('upstream')}`, path: 'skills/lint' },
  ])
  expect((await pin()).status).toBe('unchanged')
  team.server.skill('upstream/skills/lint', 'Version two.')
  team.server.git('upstream', 'commit', '-qam', 'Two')

  const shown = await install({ confirm: false })
  expect([shown.status, shown.plan.consents.length, shown.plan.looks.length, b.has('lint')]).toEqual([
    'needs-consent',
    1,
    2,
    false,
  ])
  expect((await install({ expectedPlan: shown.plan.digest })).status).toBe('applied')
  expect(b.home.read('app/.claude/skills/lint/SKILL.md')).toContain('Version one.')
  expect(b.home.list('app/.claude/skills')).toEqual(['deploy', 'lint'])
  expect((await install()).status).toBe('unchanged')
  expect((await b.call('projects.pin', { path: b.home.path('app') })).status).toBe('unchanged')
})

test("a teammate's own skill of that name is kept, and a newer pin takes the older one's link", async () => {
  const { a, b, pin, install } = await pinnedProject()
  await b.install('lint', 'My own.')
  await install()
  expect(b.read('lint/SKILL.md')).toContain('My own.')
  expect(b.home.read('app/.claude/skills/lint/SKILL.md')).toContain('Version one.')

  await a.addCard('Drain first')
  await a.sync()
  await pin()
  b.home.delete(FILE)
  await install()
  expect(b.home.has('app/.claude/skills/deploy/references/lesson-drain-first.md')).toBe(true)
  expect((await install()).status).toBe('unchanged')
})

test('a skill that no commit holds is named with the reason, and keeps its earlier pin', async () => {
  const { a, pin } = await pinnedProject()
  const before = JSON.parse(a.home.read(FILE)).skills
  await a.addCard('Drain first')
  await a.install('local')
  await a.link(['deploy', 'lint', 'local'], ['claude-code'], { project: a.home.path('app') })
  expect(codesOf((await pin()).plan.failures).sort()).toEqual(['error.pinNoSource', 'error.pinUnsynced'])
  expect(JSON.parse(a.home.read(FILE)).skills).toEqual(before)

  a.home.write(FILE, '{"format":2}')
  await expect(pin()).rejects.toMatchObject(refusal('error.newerFormat'))
})

test.each([
  [{ url: '--upload-pack=x' }, 'error.looksLikeOption'],
  [{ url: 'ext::sh' }, 'error.badProtocol'],
  [{ path: '../..' }, 'error.folderOutsideSource'],
  [{ commit: 'main' }, 'error.badProjectFile'],
  [{ name: '../x' }, 'error.badProjectFile'],
])('a pin with %o is refused', async (fields, code) => {
  const { a, b, install } = await pinnedProject()
  const file = JSON.parse(a.home.read(FILE))
  Object.assign(file.skills[0], fields)
  b.home.write(FILE, JSON.stringify(file))
  await expect(install()).rejects.toMatchObject(refusal(code))
  expect(await b.list()).toEqual([])
})

test('a pin includes a card that was pushed while a change waited', async () => {
  const { team, a, pin } = await pinnedProject()
  team.tamper(() => team.server.write('clone/skills/deploy/scripts/run.sh', 'true\n'))
  await a.addCard('Drain first')
  await a.sync()
  await a.accept()
  await pin()
  expect(JSON.parse(a.home.read(FILE)).skills[0]).toMatchObject({ name: 'deploy', commit: team.head() })
})

test('a deleted preset cannot come back beside the pinned one that has taken its name', async () => {
  const { b, install } = await pinnedProject()
  await b.act('presets.create', { name: 'preset-0' })
  const { operation } = await b.call('presets.delete', { name: 'preset-0', confirm: true })
  await install()
  await expect(b.call('log.undo', { operation: operation ?? 0, confirm: true })).rejects.toMatchObject(
    refusal('error.undoLaterFirst'),
  )
})

test('a skill that was pushed as name-2 is linked under its pinned name', async () => {
  const { team, a, b, pin, install } = await pinnedProject()
  team.tamper(() => team.server.skill('clone/skills/review', 'Theirs.'))
  await a.install('review', 'Mine.')
  await a.sync()
  await a.reject()
  await a.sync()
  await a.link(['review'], ['claude-code'], { project: a.home.path('app') })
  await pin()
  expect(JSON.parse(a.home.read(FILE)).skills).toMatchObject([{ name: 'review', path: 'skills/review-2' }])
  await install()
  expect(b.home.read('app/.claude/skills/review/SKILL.md')).toContain('Mine.')
  expect((await install()).status).toBe('unchanged')
})
