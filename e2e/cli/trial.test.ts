import { expect, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { Home, skillText } from '#support/home.ts'
import { writeUse } from '#support/trials.ts'

test('a trial needs consent to start and to promote, and reports raw counts', () => {
  const home = new Home()
  const cli = cliFor(home)
  home.skill('source/deploy')
  home.mkdir('shop')
  cli.ok('add', 'source', '--yes')
  cli.ok('switch', 'on', 'deploy', '--tool', 'claude-code')
  cli.ok(
    'propose',
    'deploy',
    '--file',
    home.write('new.md', skillText('deploy', 'Drain.')),
    '--reason',
    'Safer',
  )
  expect(() => cli.ok('trial', 'start', '1', '--project', 'shop')).toThrow(/--yes/)
  cli.ok('trial', 'start', '1', '--project', 'shop', '--yes')

  writeUse(home, 'shop', 'shop/.claude/skills/deploy-trial', Date.now())
  writeUse(home, 'blog', '.claude/skills/deploy', Date.now())
  cli.ok('rate', 'deploy', 'bad', '--of', 'current')
  expect(cli.ok('trial', 'list')).toMatch(/Good uses +1 of 1 +0 of 1[^]*Too few uses/)

  expect(() => cli.ok('trial', 'promote', 'deploy')).toThrow(/--yes/)
  cli.ok('trial', 'promote', 'deploy', '--yes')
  expect(home.read('.claude/skills/deploy/SKILL.md')).toContain('Drain.')
})
