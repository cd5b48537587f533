import { expect, test } from 'vitest'
import { startCore } from '#support/core.ts'

test("a skill's page says of each target what the status of all targets does", async () => {
  const { home, call, act, addSkills, link, list } = startCore()
  await addSkills('linked', 'shared', 'switched', 'nowhere')
  await link(['linked', 'switched'], ['claude-code', 'cursor'])
  await link(['shared'], ['claude-code'])
  home.skill('.claude/skills/found')
  await call('app.scan', {})
  await act('targets.switch', { tools: ['claude-code'], ids: ['switched', 'found'], to: 'off' })

  const targets = await call('targets.status', {})
  const seen = []
  for (const { id } of await list()) {
    const expected = targets.map(({ tool, entries, alsoSees, list: { skills }, on, off }) => ({
      tool,
      entry: entries.find(({ skill, state }) => skill === id && state !== 'absent')?.state ?? null,
      through: alsoSees.find((folder) => folder.skills.includes(id))?.dir ?? null,
      hasIt: Object.values(skills).flat().includes(id),
      limit: ['off', 'unloadable', 'typed-only'].find((state) => skills[state].includes(id)) ?? null,
      isSwitched: [...on, ...off].includes(id),
    }))
    expect((await call('skills.show', { id, withTargets: true })).targets).toMatchObject(expected)
    seen.push(...expected)
  }
  for (const field of ['entry', 'through', 'limit', 'isSwitched'])
    expect(
      seen.some((each) => each[field]),
      field,
    ).toBe(true)
})
