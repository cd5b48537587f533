import { expect, test } from 'vitest'
import { rankedFrom } from '#shared/model/listing.ts'
import { DAY_MS } from '#shared/score.ts'
import { writeClaudeTurn } from '#support/captures.ts'
import { cliFor } from '#support/cli.ts'
import { NOW, startCore } from '#support/core.ts'

const summariesOf = (listing) => rankedFrom(listing).skills

test("the window's listing unpacks to the ranked list, and a limit gives its true top", async () => {
  const { home, clock, call, act, addSkills, link, list } = startCore()
  await addSkills('plain', 'rated', 'used')
  await link(['used'], ['claude-code'])
  home.skill('.claude/skills/found')
  writeClaudeTurn(home, NOW - DAY_MS, [{ tool: 'Skill', input: { skill: 'used' } }])
  await act('skills.rate', { id: 'rated', rating: 'bad' })
  await act('skills.annotate', { ids: ['rated'], addTags: ['old'], pinned: true })
  const ranked = await list()
  expect(ranked).toHaveLength(4)

  clock.now -= 1000
  const listing = await call('skills.listing', {})
  expect(summariesOf(JSON.parse(JSON.stringify(listing)))).toMatchObject(ranked)
  const top = await call('skills.listing', { limit: 2 })
  expect(top.count).toBe(4)
  expect(summariesOf(top)).toMatchObject(ranked.slice(0, 2))

  clock.now -= 1000
  expect(await call('skills.listing', {})).toEqual(listing)
})

test('a skill that only an unmeasured tool sees has no count of uses, and is not advised away', async () => {
  const { home, call, act, link, list } = startCore()
  const prose = 'Rotate the signing keys, then restart every gateway and confirm the certificates.'
  for (const name of ['busy', 'hidden']) home.skill(`source/${name}`, prose)
  for (const name of ['both', 'unlinked']) home.skill(`source/${name}`, name)
  await act('skills.add', { source: home.path('source') })
  await link(['busy', 'both'], ['claude-code'])
  await link(['hidden', 'both'], ['windsurf'])
  writeClaudeTurn(home, NOW - DAY_MS, [{ tool: 'Skill', input: { skill: 'busy' } }])

  const usesIn = (skills) => Object.fromEntries(skills.map(({ id, signals }) => [id, signals.usage.raw]))
  const expected = { busy: 1, hidden: null, both: 0, unlinked: 0 }
  expect(usesIn(await list())).toEqual(expected)
  expect(usesIn(summariesOf(await call('skills.listing', {})))).toEqual(expected)
  expect(cliFor(home).ok('list')).toMatch(/hidden +not measured/)
  expect(cliFor(home).ok('show', 'hidden')).toMatch(/usage .* not measured/)
  expect((await call('insights.get', {})).overlapping).toEqual([])

  await link(['hidden'], ['claude-code'])
  expect((await call('insights.get', {})).overlapping).toMatchObject([{ drop: 'hidden' }])
})

test('a skill that only an unmeasured tool had is still not measured once it is unlinked', async () => {
  const { act, addSkills, link, list } = startCore()
  await addSkills('both', 'cursor-only', 'never-linked')
  await link(['both', 'cursor-only'], ['cursor'])
  await link(['both'], ['claude-code'])
  await act('targets.unapply', { tools: ['claude-code', 'cursor'] })
  const uses = (await list()).map(({ id, signals }) => [id, signals.usage.raw])
  expect(Object.fromEntries(uses)).toEqual({ both: 0, 'cursor-only': null, 'never-linked': 0 })
})
