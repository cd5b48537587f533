import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { startCore } from '#support/core.ts'
import { WITH_MODEL } from '#support/embedding-model.ts'
import { publicPool } from '../../benchmarks/matching-data.ts'

const LABELS = new URL('../../test-support/fixtures/matching/held-out/categories.tsv', import.meta.url)

test('the categories of held-out skills are right by words, and more so with meaning', async () => {
  const lines = readFileSync(LABELS, 'utf8').trim().split('\n')
  const labels = new Map(lines.map((line) => line.split('\t') as [string, string]))
  const skills = publicPool().skills.filter(({ id }) => labels.has(id))
  const { home, call, list } = startCore(undefined, WITH_MODEL)
  for (const [index, { name, description, body }] of skills.entries()) {
    const fields = `name: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description)}`
    home.write(`.claude/skills/${index}/SKILL.md`, `---\n${fields}\n---\n\n${body}\n`)
  }
  const shareRight = async () =>
    (await list()).filter(({ id, category }) =>
      labels.get(skills[Number(id)].id)?.split(' ').includes(category),
    ).length / labels.size

  expect(await shareRight()).toBeGreaterThanOrEqual(0.83)
  await call('embeddings.fill', { pace: 'waiting' })
  expect(await shareRight()).toBeGreaterThanOrEqual(0.87)
})
