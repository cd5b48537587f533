import { expect, test } from 'vitest'
import { DAY_MS } from '#shared/score.ts'
import { NOW, startCore } from '#support/core.ts'
import { WITH_MODEL } from '#support/embedding-model.ts'
import { writeClaudeTurn } from '#support/captures.ts'
import { cliFor } from '#support/cli.ts'

const automation = (service: string) =>
  `Automate ${service} tasks through the connector: list, create and update records. Always search its tools first.`
const migration = (from: number) =>
  `Migrate a project from framework version ${from} to version ${from + 1}, and resolve the breaking changes.`

const DESCRIPTIONS = {
  'commit-helper': 'Write a clear git commit message from the staged changes.',
  'describe-changes': 'Draft the message of a git commit by summarising the staged diff.',
  'git-messages': 'Compose good commit messages for changes staged in git.',
  'pitch-check': 'Review a slide deck for investors, and point out its weak slides.',
  'pitch-check-zh': '审查面向投资者的幻灯片，指出薄弱的页面。',
  'asana-automation': automation('Asana'),
  'trello-automation': automation('Trello'),
  'migrate-8-to-9': migration(8),
  'migrate-9-to-10': migration(9),
  'python-testing': 'Write Python tests with pytest, fixtures and mocks.',
  'temporal-python-testing':
    'Test Temporal workflows in Python with pytest, time skipping and mocked activities.',
  telescope: 'Measure the brightness of stars and galaxies in observatory exposures.',
  tides: 'Predict the sea level at a coast from the orbit of the moon.',
}

// One test, since each library loads the model anew.
test('meaning groups the skills that do one job, and refines categories for good', async () => {
  const { home, call, act, list } = startCore(undefined, WITH_MODEL)
  for (const [name, description] of Object.entries(DESCRIPTIONS))
    home.skill(`source/${name}`, description, description)
  // By name, because a translation is otherwise left out.
  await act('skills.add', { source: home.path('source'), skills: Object.keys(DESCRIPTIONS) })
  await act('skills.annotate', { ids: ['tides'], category: 'Sailing' })
  writeClaudeTurn(home, NOW - DAY_MS, [{ tool: 'Skill', input: { skill: 'git-messages' } }])
  const categories = async () => Object.fromEntries((await list()).map(({ id, category }) => [id, category]))
  const overlaps = async () =>
    (await call('insights.get', {})).overlapping.map(({ keep, drop }) => `${keep} ${drop}`).sort()
  expect(await categories()).toMatchObject({ telescope: 'other', tides: 'Sailing' })
  expect(await overlaps()).toEqual([])
  const log = await call('log.list', {})

  await call('agents.match', { text: 'stars' })
  expect(await categories()).toMatchObject({ telescope: 'science', tides: 'Sailing' })
  expect(await call('log.list', {})).toEqual(log)
  expect(await overlaps()).toEqual([
    'git-messages commit-helper',
    'git-messages describe-changes',
    expect.stringMatching(/^pitch-check\S* pitch-check/),
  ])
  expect(cliFor(home, WITH_MODEL).ok('insights')).toMatch(
    /git-messages may do the same job as .*, .*(\n +skills-manager compare git-messages \S+){2}/,
  )

  const path = '.skills-manager/skills/telescope'
  home.skill(path, 'Subtract the dark frames.', DESCRIPTIONS.telescope)
  expect(await categories()).toMatchObject({ telescope: 'science' })
  home.skill(path, 'Find files.', 'Deploy with Kubernetes.')
  expect(await categories()).toMatchObject({ telescope: 'devops' })

  // Its vectors are there already, so there is nothing to embed.
  home.skill(path, DESCRIPTIONS.telescope, DESCRIPTIONS.telescope)
  expect(await categories()).toMatchObject({ telescope: 'other' })
  await call('agents.match', { text: 'stars' })
  expect(await categories()).toMatchObject({ telescope: 'science' })
})
