import { expect, test } from 'vitest'
import { startCore } from '#support/core.ts'
import { WITH_MODEL } from '#support/embedding-model.ts'
import { heldOut, publicPool } from '../../benchmarks/matching-data.ts'

test('the categories of held-out skills are right by words, and more so with meaning', async () => {
  const labels = new Map(heldOut('categories').map(({ query, gold }) => [query, gold]))
  const skills = publicPool().skills.filter(({ id }) => labels.has(id))
  const { home, call, list } = startCore(undefined, WITH_MODEL)
  for (const [index, { name, description, body }] of skills.entries()) {
    const fields = `name: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description)}`
    home.write(`.claude/skills/${index}/SKILL.md`, `---\n${fields}\n---\n\n${body}\n`)
  }
  const shareRight = async () =>
    (await list()).filter(({ id, category }) => labels.get(skills[Number(id)].id)?.includes(category))
      .length / labels.size

  expect(await shareRight()).toBeGreaterThanOrEqual(0.83)
  await call('embeddings.fill', { pace: 'waiting' })
  expect(await shareRight()).toBeGreaterThanOrEqual(0.87)
})
