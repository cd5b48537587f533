import { expect, test } from 'vitest'
import { summariesOf } from '#shared/model/listing.ts'
import { DAY_MS } from '#shared/score.ts'
import { writeClaudeTurn } from '#support/captures.ts'
import { NOW, startCore } from '#support/core.ts'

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
