import { expect, test } from 'vitest'
import { codesOf } from '#support/core.ts'
import { sharedPreset, TEAM, type Member } from '#support/team.ts'

const presetsOf = async (member: Member) =>
  Object.fromEntries((await member.call('presets.list', {})).map(({ name, listed }) => [name, listed.sort()]))
const presetFiles = ({ files }: { files: () => string[] }) =>
  files().filter((path) => path.startsWith('presets/'))
const rename = (member: Member, name: string, to: string) => member.act('presets.edit', { name, rename: to })

async function expectSettled(...members: Member[]) {
  for (const each of members)
    expect([(await each.sync()).status, await each.waiting()]).toEqual(['unchanged', []])
}

test('a renamed preset stays one, with its targets, while a teammate edits it', async () => {
  const { team, a, b } = await sharedPreset()
  await b.act('targets.apply', { presets: ['team'], tools: ['claude-code'] })
  await b.install('lint')
  await b.act('presets.edit', { name: 'team', add: ['lint'] })
  await rename(a, 'team', 'core')
  await a.sync()
  await rename(a, 'core', 'Basics')
  for (const each of [a, b, a]) await each.sync()

  expect(presetFiles(team)).toEqual(['presets/Basics.json'])
  for (const each of [a, b]) expect(await presetsOf(each)).toEqual({ Basics: ['deploy', 'lint'] })
  expect((await b.call('presets.list', {}))[0]?.appliedTo).toEqual([{ tool: 'claude-code', project: null }])
  expect((await b.call('sync.status', {})).share).toEqual({ presets: ['Basics'] })
  await expectSettled(a, b)

  const joiner = team.member('third')
  await joiner.sync({ share: { presets: ['basics'] } })
  await rename(joiner, 'Basics', 'team')
  for (const each of [joiner, a]) await each.sync()
  expect([presetFiles(team), await presetsOf(a)]).toEqual([
    ['presets/team.json'],
    { team: ['deploy', 'lint'] },
  ])
})

test('if both rename it, the first name to arrive wins', async () => {
  const { team, a, b } = await sharedPreset()
  await rename(a, 'team', 'core')
  await rename(b, 'team', 'ops')
  await a.sync()
  expect(codesOf((await b.sync()).plan.notices)).toEqual(['notice.syncPresetRenamed'])
  expect([presetFiles(team), await presetsOf(b)]).toEqual([['presets/core.json'], { core: ['deploy'] }])
  await expectSettled(a, b)
})

test('a new preset under the old name is another preset', async () => {
  const { a, b } = await sharedPreset()
  await b.act('targets.apply', { presets: ['team'], tools: ['claude-code'] })
  await a.install('lint')
  await rename(a, 'team', 'core')
  await a.act('presets.create', { name: 'team', ids: ['lint'] })
  await a.sync({ share: { presets: ['core', 'team'] } })
  await b.sync()
  expect(await b.call('presets.list', {})).toMatchObject([
    { name: 'core', listed: ['deploy'], appliedTo: [{ tool: 'claude-code' }] },
    { name: 'team', listed: ['lint'], appliedTo: [] },
  ])
  await expectSettled(a, b)
})

test('two presets can swap names, and each keeps its skills and targets', async () => {
  const { team, a, b } = await sharedPreset()
  await b.act('targets.apply', { presets: ['team'], tools: ['claude-code'] })
  await a.install('lint')
  await a.act('presets.create', { name: 'next', ids: ['lint'] })
  await a.sync({ share: { presets: ['next', 'team'] } })
  await b.sync()
  await rename(a, 'team', 'spare')
  await rename(a, 'next', 'team')
  await rename(a, 'spare', 'next')
  for (const each of [a, b]) await each.sync()
  expect(presetFiles(team)).toEqual(['presets/next.json', 'presets/team.json'])
  expect(await b.call('presets.list', {})).toMatchObject([
    { name: 'next', listed: ['deploy'], appliedTo: [{ tool: 'claude-code' }] },
    { name: 'team', listed: ['lint'], appliedTo: [] },
  ])
  await expectSettled(a, b)
})

test('a rename to the name of a private preset neither merges nor shares it', async () => {
  const { team, a, b } = await sharedPreset()
  await b.install('diary')
  await b.act('presets.create', { name: 'core', ids: ['diary'] })
  await rename(a, 'team', 'core')
  for (const each of [a, b]) await each.sync()
  expect(codesOf((await b.sync()).plan.notices)).toEqual(['notice.syncPresetNameTaken'])
  expect(await presetsOf(b)).toEqual({ core: ['diary'], team: ['deploy'] })
  await rename(b, 'core', 'mine')
  await b.sync()
  expect([presetFiles(team), await presetsOf(b)]).toEqual([
    ['presets/core.json'],
    { mine: ['diary'], core: ['deploy'] },
  ])
  expect(team.git('log', '-p', 'main')).not.toContain('diary')
})

test('a deletion travels, waits in Review whatever the consent, and can be undone', async () => {
  const { team, a, b } = await sharedPreset()
  await b.act('targets.apply', { presets: ['team'], tools: ['claude-code'] })
  await a.act('presets.delete', { name: 'team' })
  await a.sync()
  await b.sync(TEAM)
  expect([presetFiles(team), await presetsOf(b)]).toEqual([[], { team: ['deploy'] }])
  expect(await b.waiting()).toMatchObject([{ skill: 'team', deletes: 'preset' }])
  expect((await b.call('sync.status', {})).waiting).toBe(1)

  await b.accept()
  expect([await presetsOf(b), b.has('deploy'), b.home.has('.claude/skills/deploy')]).toEqual([
    {},
    true,
    false,
  ])
  await b.act('log.undo')
  expect(b.home.has('.claude/skills/deploy')).toBe(true)
  await b.accept()
  await expectSettled(a, b)
})

test('a rejected deletion keeps the preset, which an edit pushes again', async () => {
  const { team, a } = await sharedPreset()
  team.tamper(() => team.server.delete('clone/presets/team.json'))
  await a.sync()
  await a.reject()
  await expectSettled(a)
  expect(presetFiles(team)).toEqual([])
  await a.install('lint')
  await a.act('presets.edit', { name: 'team', add: ['lint'] })
  await a.sync()
  expect(JSON.parse(team.show('presets/team.json')).skills).toEqual(['deploy', 'lint'])
})

test('a deletion gives way to an edit that it has not seen', async () => {
  const { team, a, b } = await sharedPreset()
  await b.act('presets.edit', { name: 'team', top: 5 })
  await b.sync()
  await a.act('presets.delete', { name: 'team' })
  expect(codesOf((await a.sync()).plan.notices)).toContain('notice.syncPresetBack')
  expect([presetFiles(team), await presetsOf(a)]).toEqual([['presets/team.json'], { team: ['deploy'] }])
  expect((await a.call('sync.status', {})).share).toEqual(TEAM.share)
})

test('a preset that was deleted here comes back when it is asked for', async () => {
  const { b } = await sharedPreset()
  await b.act('presets.delete', { name: 'team' })
  await b.sync(TEAM)
  expect(await presetsOf(b)).toEqual({ team: ['deploy'] })
})

test('a private preset that takes the name of a deleted one is not shared', async () => {
  const { team, a } = await sharedPreset()
  await a.act('presets.delete', { name: 'team' })
  await a.install('diary')
  await a.act('presets.create', { name: 'team', ids: ['diary'] })
  for (let time = 0; time < 2; time++) await a.sync()
  expect(team.git('log', '-p', 'main')).not.toContain('diary')
})

test('a file that cannot be read is no deletion', async () => {
  const { team, a } = await sharedPreset()
  team.tamper(() => team.server.write('clone/presets/team.json', '{'))
  await expectSettled(a)
})

test.each([1, 2, 3])(
  'renames, edits and deletions at random converge (seed %i)',
  { timeout: 120_000 },
  async (seed) => {
    let state = seed * 7919
    const pick = <Item>(items: readonly Item[]) =>
      items[(state = (state * 48_271) % 2_147_483_647) % items.length]
    const { team, a, b } = await sharedPreset()
    await a.install('lint')
    for (const each of [a, b]) await each.sync({ share: { all: true } })
    const settle = async (member: Member) => {
      await member.sync()
      while ((await member.waiting()).length > 0) await member.accept()
    }

    for (let step = 0; step < 25; step++) {
      const member = pick([a, b])
      const name = pick(Object.keys(await presetsOf(member)))
      const create = () => member.act('presets.create', { name: `new${step}`, ids: ['deploy'] })
      const moves = [
        create,
        () => rename(member, name, `renamed${step}`),
        () => member.call('presets.edit', { name, add: ['lint'] }),
        () => member.act('presets.delete', { name }),
        () => settle(member),
        () => member.sync(),
      ]
      await (name ? pick(moves) : create)()
    }
    for (const each of [a, b, a, b]) await settle(each)

    expect(await presetsOf(a)).toEqual(await presetsOf(b))
    expect(presetFiles(team)).toEqual(
      Object.keys(await presetsOf(a))
        .map((name) => `presets/${name}.json`)
        .sort(),
    )
    await expectSettled(a, b)
  },
)

test('a member that came by sync reaches no tool, not even with my next edit, until I ask for it', async () => {
  const { a, b } = await sharedPreset()
  await b.act('targets.apply', { presets: ['team'], tools: ['claude-code'] })
  const before = b.home.list('.claude/skills')
  await a.install('report')
  await a.act('presets.edit', { name: 'team', add: ['report'] })
  for (const each of [a, b]) await each.sync()
  await b.install('mine')
  await b.act('presets.edit', { name: 'team', add: ['mine'], top: 1 })
  expect(b.home.list('.claude/skills')).toEqual([...before, 'mine'].sort())

  await b.act('presets.edit', { name: 'team', add: ['report'] })
  expect(b.home.isLink('.claude/skills/report')).toBe(true)
})
