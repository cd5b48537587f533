import { expect, test } from 'vitest'
import { codesOf, refusal } from '#support/core.ts'
import { sharedPreset, TEAM, type Member } from '#support/team.ts'

const PASSWORD = 'Tundra-41xQzk'

async function withPassword() {
  const shared = await sharedPreset()
  shared.a.write('deploy/db.json', JSON.stringify({ password: PASSWORD }))
  return shared
}

test("a tag that repeats a password from the skill's files is not pushed", async () => {
  const { team, a } = await withPassword()
  await a.install('backup')
  a.write('backup/db.json', JSON.stringify({ password: PASSWORD }))
  await a.act('skills.annotate', { ids: ['deploy', 'backup'], addTags: ['ops', `db ${PASSWORD}`] })
  expect(codesOf((await a.sync({ share: { all: true } })).plan.notices)).toContain('notice.syncSecretName')
  for (const id of ['deploy', 'backup'])
    expect(JSON.parse(team.show(`meta/${id}.json`)).tags).toEqual(['ops'])
  expect(team.git('log', '-p', 'main')).not.toContain(PASSWORD)
})

test("a preset name that repeats a password from its skills' files is not pushed, locked or exported", async () => {
  const { team, a } = await withPassword()
  const [name, project] = [`db-${PASSWORD}`, a.home.mkdir('app')]
  await a.act('presets.edit', { name: 'team', rename: name })
  await a.act('presets.create', { name: `new-${PASSWORD}`, ids: ['deploy'] })
  expect(codesOf((await a.sync({ share: { all: true } })).plan.notices)).toContain('notice.syncSecretPreset')
  expect(team.git('log', '-p', 'main')).not.toContain(PASSWORD)

  await a.act('targets.apply', { presets: [name], tools: ['claude-code'], project })
  await expect(a.act('projects.pin', { path: project })).rejects.toMatchObject(refusal('error.pinSecretName'))
  await expect(
    a.act('skills.export', { preset: name, to: a.home.path(`${name}.zip`), format: 'zip' }),
  ).rejects.toMatchObject(refusal('export.secretName'))
})

test("a teammate's skill that refers to a private skill of mine does not share it", async () => {
  const { team, a, b } = await sharedPreset()
  await b.install('diary')
  await a.install('report', 'Read [the notes](../diary/SKILL.md) first.')
  await a.act('presets.edit', { name: 'team', add: ['report'] })
  for (const each of [a, b]) await each.sync()
  for (const input of [{}, TEAM])
    expect(codesOf((await b.sync(input)).plan.notices)).toContain('notice.syncSiblingStays')
  expect(team.files()).not.toContain('skills/diary/SKILL.md')

  await b.act('presets.edit', { name: 'team', add: ['diary'] })
  await b.sync()
  expect(team.files()).toContain('skills/diary/SKILL.md')
})

test('a skill that I share takes along those that it refers to, and they stay shared', async () => {
  const { team, a } = await sharedPreset()
  await a.install('style')
  await a.install('report', 'Read [the style](../style/SKILL.md) first.')
  await a.act('presets.edit', { name: 'team', add: ['report'] })
  await a.sync()
  a.write('style/later.md', 'Later')
  await a.sync()
  expect(team.files()).toContain('skills/style/later.md')
})

test.each([
  ['a connected agent', (b: Member) => b.act('connections.connect', { tool: 'claude-code' })],
  ['a Top N that follows', (b: Member) => b.act('presets.create', { name: 'top', top: 9, follow: true })],
])('with %s, a new skill waits in Review unless a person has seen the plan', async (_, setUp) => {
  const { a, b } = await sharedPreset()
  b.home.mkdir('.claude')
  await setUp(b)
  await a.install('report')
  await a.act('presets.edit', { name: 'team', add: ['report'] })
  await a.sync()
  expect(codesOf((await b.sync()).plan.notices)).toContain('notice.syncNewWaits')
  expect([b.has('report'), (await b.waiting()).length]).toEqual([false, 1])

  await b.sync({ expectedPlan: (await b.sync({ dryRun: true })).plan.digest })
  expect(b.has('report/SKILL.md')).toBe(true)
})
