// The figures in docs/trigger-tests.md, with floors a little under them.
import { expect, test } from 'vitest'
import { subjectOf } from '#core/testing/subject.ts'
import { withField } from '#core/testing/trigger/field.ts'
import { lineUps } from '#core/testing/trigger/router.ts'
import { startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { everydayPrompts, publicPool } from '../bench/matching-data.ts'

const { skills, queries } = publicPool()
const prompts = queries.filter(({ set }) => set === 'prompt')
const everyday = everydayPrompts('held-out')
const textOf = ({ name, description }: (typeof skills)[number]) =>
  skillText(name, '', JSON.stringify(description))
const isGold = (gold: string[], name?: string) =>
  skills.some((each) => each.name === name && gold.includes(each.id))

test('among all the skills, the right one is nearly always shown to the router', async () => {
  const { home, context } = startCore()
  for (const [at, skill] of skills.entries()) home.write(`repo/${at}/SKILL.md`, textOf(skill))
  const counts = await withField(context, await subjectOf(context, home.skill('repo/other')), (field) => {
    const lineUpFor = lineUps(field)
    return {
      shown: prompts.filter(({ query, gold }) => lineUpFor(query).some(({ name }) => isGold(gold, name)))
        .length,
      picked: prompts.filter(({ query, gold }) => isGold(gold, field.match(query)?.name)).length,
      everyday: everyday.filter(({ query }) => field.match(query)).length,
    }
  })
  console.log(counts, { prompts: prompts.length, everyday: everyday.length })
  expect(counts.shown / prompts.length).toBeGreaterThan(0.9)
  expect(counts.picked / prompts.length).toBeGreaterThan(0.6)
})

test('offline, a skill with no competitors takes its own prompts and leaves everyday ones', async () => {
  const { home, context } = startCore()
  const counts = { picked: 0, everyday: 0, skills: 0 }
  for (const [at, skill] of skills.entries()) {
    const own = prompts.filter(({ gold }) => gold[0] === skill.id)
    if (own.length === 0) continue
    const subject = await subjectOf(context, home.write(`${at}/skill/SKILL.md`, textOf(skill)))
    await withField(context, subject, ({ match }) => {
      counts.picked += own.filter(({ query }) => match(query)).length
      counts.everyday += everyday.filter(({ query }) => match(query)).length
      counts.skills++
    })
  }
  console.log(counts)
  expect(counts.picked / prompts.length).toBeGreaterThan(0.6)
  expect(counts.everyday / counts.skills / everyday.length).toBeLessThan(0.02)
}, 120_000)
