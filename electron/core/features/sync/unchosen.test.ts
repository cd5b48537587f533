import { execFileSync } from 'node:child_process'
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

const runByHand = ({ home }: Member, args: string[], input = '') =>
  execFileSync(process.execPath, args, { env: { ...home.env, ELECTRON_RUN_AS_NODE: '1' }, input })
const serverByHand = (b: Member) => runByHand(b, ['out/main/cli.cjs', 'mcp'])
const hookByHand = (b: Member) =>
  runByHand(b, ['out/main/hook.cjs', 'claude-code'], '{"hook_event_name":"UserPromptSubmit","prompt":"hi"}')

test.each([
  ['a connected agent', (b: Member) => b.act('connections.connect', { tool: 'claude-code' })],
  ['a Top N that follows', (b: Member) => b.act('presets.create', { name: 'top', top: 9, follow: true })],
  ['an MCP server that was started by hand', serverByHand],
  ['a hook that was set up by hand', hookByHand],
])('with %s, a new skill waits in Review unless a person has seen the plan', async (_, setUp) => {
  const { a, b } = await sharedPreset()
  b.home.mkdir('.claude')
  await setUp(b)
  await a.install('report')
  await a.act('presets.edit', { name: 'team', add: ['report'] })
  await a.sync()
  expect(codesOf((await b.sync()).plan.notices)).toContain('notice.syncNewWaits')
  expect([b.has('report'), (await b.waiting()).length]).toEqual([false, 1])

  await b.syncSeen()
  expect(b.has('report/SKILL.md')).toBe(true)
})

test('no tag, preset name or reason carries a password, whichever skill has it and however plain it is', async () => {
  const { team, a } = await sharedPreset()
  await a.install('diary')
  // This sync remembers that no skill has a password.
  await a.act('skills.annotate', { ids: ['deploy'], addTags: ['release'] })
  await a.sync()
  a.write('diary/db.yaml', 'password: marmalade\n')
  await a.act('skills.annotate', { ids: ['deploy'], addTags: ['ops', 'db marmalade', 'db password: quince'] })
  await a.act('presets.edit', { name: 'team', rename: 'team-marmalade' })
  await a.revise('Keep logs.', 'Keep all logs.', 'Tried it with marmalade')
  await a.sync()
  expect(JSON.parse(team.show('meta/deploy.json')).tags.toSorted()).toEqual(['ops', 'release'])
  expect(team.show('skills/deploy/SKILL.md')).toContain('all logs')
  expect(team.git('log', '-p', 'main')).not.toMatch(/marmalade|quince/)
})

/** The second member has received `lint`, which is in no shared preset, and has a private note in it. */
async function withPrivateNote() {
  const shared = await sharedPreset()
  const { a, b } = shared
  await a.install('lint')
  await a.sync({ share: { all: true } })
  await b.sync()
  b.write('lint/references/mine.md', 'Private.\n')
  return shared
}

const addToTeam = (member: Member, ...add: string[]) => member.act('presets.edit', { name: 'team', add })

test('a teammate who lists or refers to a skill that I have does not share my changes to it', async () => {
  const { team, a, b } = await withPrivateNote()
  for (const each of [a, b]) await each.install('diary')
  await a.revise('Restart.', 'Read [this](../lint/SKILL.md).')
  await a.sync()
  await b.sync()
  await b.accept()
  await b.sync()
  await addToTeam(a, 'lint', 'diary')
  for (const each of [a, b]) await each.sync()
  b.write('diary/references/mine.md', 'Private.\n')
  for (const input of [{}, TEAM, {}])
    expect(codesOf((await b.sync(input)).plan.notices)).toContain('notice.syncListedByOthers')
  expect(team.git('log', '-p', 'main')).not.toContain('Private')

  await addToTeam(b, 'diary')
  await b.sync()
  expect(team.files().filter((path) => path.endsWith('mine.md'))).toEqual(['skills/diary/references/mine.md'])

  expect((await b.syncSeen(TEAM)).plan.consents).toMatchObject([
    { params: { skills: 'deploy, diary, lint' } },
  ])
  expect(team.files()).toContain('skills/lint/references/mine.md')
})

test('a skill that a teammate takes out of a preset and puts back is no longer shared', async () => {
  const { team, a, b } = await sharedPreset()
  await a.act('presets.edit', { name: 'team', remove: ['deploy'] })
  for (const each of [a, b]) await each.sync()
  await b.addCard('Private')
  await addToTeam(a, 'deploy')
  for (const each of [a, b, b]) await each.sync()
  expect(team.git('log', '-p', 'main')).not.toContain('Private')
})

test('a skill that I accept is shared only if it came in a preset that I share', async () => {
  const { team, a, b } = await sharedPreset()
  for (const id of ['lint', 'report']) await a.install(id)
  await addToTeam(a, 'report')
  await a.sync({ share: { all: true } })
  await b.sync({ confirm: false })
  for (const id of ['lint', 'report']) {
    await b.accept()
    b.write(`${id}/references/mine.md`, 'Mine.\n')
  }
  await addToTeam(a, 'lint')
  for (const each of [a, b, b]) await each.sync()
  expect(team.files().filter((path) => path.endsWith('mine.md'))).toEqual([
    'skills/report/references/mine.md',
  ])
})

test('a rewritten remote does not get the private skill that a teammate referred to', async () => {
  const { team, a, b } = await sharedPreset()
  await b.install('diary')
  await a.revise('Restart.', 'Read [this](../diary/SKILL.md).')
  for (const each of [a, b]) await each.sync()
  await b.accept()
  await b.sync()
  team.git('update-ref', '-d', 'refs/heads/main')
  for (let time = 0; time < 2; time++) await b.sync()
  expect(team.files().filter((path) => path.startsWith('skills/'))).toEqual(['skills/deploy/SKILL.md'])
})

test.each([
  ['.gitignore', '*.log\n'],
  ['references/.gitignore', '!*.txt\n'],
])("a teammate's %s that ignores less waits in Review", async (path, text) => {
  const { team, a, b } = await sharedPreset()
  a.write('deploy/.gitignore', '*.txt\n')
  for (const each of [a, b]) await each.sync()
  b.write('deploy/references/mine.txt', 'Private.\n')
  a.write(`deploy/${path}`, text)
  for (const each of [a, b, b]) await each.sync()
  expect(team.git('log', '-p', 'main')).not.toContain('Private')
  expect(await b.waiting()).toHaveLength(1)
})
