import { expect, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'

test('notes become a card, a principle, a revision and a case', () => {
  const home = new Home()
  const cli = cliFor(home)
  cli.ok('add', home.skill('source/deploy', '## Principles\n\n1. Restart at once'))
  expect(cli.json('distill').status).toBe('unchanged')
  const text = 'Requests were dropped because nothing drained the node'
  cli.ok('note', 'deploy', ...text.split(' '))
  cli.ok('note', 'deploy', text, '--conversation', 'first')
  cli.ok('note', 'deploy', text, '--agent')
  expect(cli.ok('distill')).not.toContain('A principle now waits')

  const agent = cliFor(home, { CLAUDE_CODE_SESSION_ID: 'second' })
  expect(agent.ok('note', 'deploy', text)).toContain('approve deploy --proposal 1')
  const [{ slug }] = cli.json('card', 'list', 'deploy')
  expect(cli.ok('notes')).toContain(slug)
  expect(cli.json('notes').notes.at(-1).author).toMatch(/\(no terminal\)$/)
  cli.ok('card', 'edit', 'deploy', slug, '--title', 'Drain before a restart')
  cli.ok('card', 'contradict', 'deploy', slug, '1')
  cli.ok('approve', 'deploy', '--proposal', '1', '--yes')
  expect(home.read('.skills-manager/skills/deploy/SKILL.md')).toMatch(
    /1\. .*Drain before a restart \(revised /,
  )

  expect(cli.run('card', 'to-case', 'deploy', slug)).toMatchObject({
    code: 1,
    err: expect.stringContaining('--prompt'),
  })
  expect(cli.ok('card', 'to-case', 'deploy', slug, '--prompt', 'Restart web-1')).toContain('evals.json')
  expect(cli.run('note', 'deploy', ' ').code).toBe(2)

  cli.ok('notes', 'add-skill')
  expect(cli.json('lint', 'dev-lessons', '--strict')).toEqual([])
})

test('card list shows every card, a skill’s cards, or those with some words, and match names the card', () => {
  const home = new Home()
  const cli = cliFor(home)
  for (const id of ['deploy', 'pool']) home.skill(`.claude/skills/${id}`)
  cli.ok('scan')
  cli.ok('card', 'add', 'deploy', '--title', 'Drain first', '--solution', 'Empty the pgbouncer pool', '--yes')
  const list = (...words: string[]) => cli.json('card', 'list', ...words).map(({ skill }) => skill)
  expect([list(), list('drain', 'pool'), list('pool'), list('pool', '--search')]).toEqual([
    ['deploy'],
    ['deploy'],
    [],
    ['deploy'],
  ])
  expect(cli.ok('match', 'drain pgbouncer')).toMatch(/deploy .* Card “Drain first”/)
})
