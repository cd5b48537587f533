import { expect, test } from 'vitest'
import { startTeam } from '#support/team.ts'

const LOCK = 'shop/skills-manager.lock.json'

test('a release is followed, a pin holds through later changes, and a rename arrives as a rename', async () => {
  const team = startTeam()
  const [author, follower] = [team.member('first'), team.member('second')]
  const uids = () => follower.context.db.all('SELECT uid FROM sm_skills')
  await author.install('deploy')
  await author.act('releases.create', { id: 'deploy', tag: 'v1.0.0' })
  await author.revise('Restart.', 'Half done.')
  await author.sync()

  await follower.sync({ follow: { what: 'releases' } })
  expect(follower.read('deploy/SKILL.md')).toContain('Restart.')
  const [project, before] = [follower.home.mkdir('shop'), uids()]
  for (const where of [{ project }, {}])
    await follower.act('targets.switch', { ids: ['deploy'], tools: ['claude-code'], to: 'on', ...where })
  await follower.act('projects.pin', { path: project })
  const lock = follower.home.read(LOCK)

  await author.revise('Half done.', 'Reload.')
  await author.act('skills.rename', { id: 'deploy', name: 'ship' })
  await author.sync()
  await follower.sync()
  expect(await follower.waiting()).toEqual([])
  await author.act('releases.create', { id: 'ship', tag: 'v2.0.0' })
  await author.sync()
  await follower.sync()
  expect(await follower.waiting()).toMatchObject([{ skill: 'deploy', renames: 'ship', reason: 'v2.0.0' }])
  await follower.accept()

  // The second link keeps the global skill out of the locked project.
  expect([uids(), follower.home.list('.claude/skills')]).toEqual([before, ['_ship', 'ship']])
  expect(follower.home.read('.claude/skills/ship/SKILL.md')).toContain('Reload.')
  expect(follower.home.read('shop/.claude/skills/deploy/SKILL.md')).toContain('Restart.')
  expect(follower.home.read(LOCK)).toBe(lock)

  // The pin names the release, which was never the remote's working state.
  author.home.write(LOCK, lock)
  await author.act('projects.install', { path: author.home.path('shop') })
  expect(author.home.read('shop/.claude/skills/deploy/SKILL.md')).toContain('Restart.')
  expect(author.read('ship/SKILL.md')).toContain('Reload.')
})
