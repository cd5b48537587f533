// The figures in docs/developers/measurements.md, with floors a little under them.
import { expect, test } from 'vitest'
import { subjectOf } from '#core/features/testing/common/subject.ts'
import { withCompetition } from '#core/features/testing/trigger/competition.ts'
import { listMaker } from '#core/features/testing/trigger/router.ts'
import { startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import {
  everydayPrompts,
  publicPool,
  type LabelledQuery,
  type Pool,
  type PoolSkill,
} from '../../benchmarks/matching-data.ts'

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
  const counts = await withCompetition(
    context,
    await subjectOf(context, home.skill('repo/other')),
    (competition) => {
      const listFor = listMaker(competition)
      return {
        shown: prompts.filter(({ query, gold }) => listFor(query).some(({ name }) => isGold(gold, name)))
          .length,
        picked: prompts.filter(({ query, gold }) => isGold(gold, competition.match(query)?.name)).length,
        everyday: everyday.filter(({ query }) => competition.match(query)).length,
      }
    },
  )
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
    await withCompetition(context, subject, ({ match }) => {
      counts.picked += own.filter(({ query }) => match(query)).length
      counts.everyday += everyday.filter(({ query }) => match(query)).length
      counts.skills++
    })
  }
  console.log(counts)
  expect(counts.picked / prompts.length).toBeGreaterThan(0.6)
  expect(counts.everyday / counts.skills / everyday.length).toBeLessThan(0.02)
}, 120_000)

/** Each skill with the prompts that its authors wrote for it, and those of its neighbours as should-not prompts. */
async function offlineVerdicts(pool: Pool, describe = (skill: PoolSkill) => skill.description) {
  const { home, call } = startCore()
  const write = (at: number, { name, body }: PoolSkill, description: string) =>
    home.write(`repo/${at}/SKILL.md`, skillText(name, body, JSON.stringify(description)))
  for (const [at, skill] of pool.skills.entries()) write(at, skill, skill.description)
  const verdicts = { pass: 0, inconclusive: 0, fail: 0, error: 0 }
  for (const [at, skill] of pool.skills.entries()) {
    const own = pool.queries.filter(({ gold }) => gold[0] === skill.id)
    if (own.length === 0) continue
    const target = home.path(`repo/${at}`)
    // The hardest near misses are the other skills' prompts that share most words with this one.
    const words = new Set(skill.description.toLowerCase().match(/\w{4,}/g))
    const nearness = ({ query }: LabelledQuery) => {
      const asked = query.toLowerCase().match(/\w{4,}/g) ?? []
      return asked.filter((word) => words.has(word)).length / (asked.length || 1)
    }
    const others = pool.queries
      .filter(({ gold, query }) => !gold.includes(skill.id) && !own.some((each) => each.query === query))
      .sort((a, b) => nearness(b) - nearness(a))
    const cases = [...own, ...others.slice(0, 5)].map(({ query }, index) => ({
      query,
      should_trigger: index < own.length,
    }))
    home.write(`repo/${at}/evals/triggers.json`, JSON.stringify(cases))
    const description = describe(skill)
    write(at, description === skill.description ? skill : { ...skill, name: 'helper' }, description)
    verdicts[(await call('tests.trigger', { target, offline: true })).verdict]++
    write(at, skill, skill.description)
  }
  return verdicts
}

// The rules were set while looking at the prompts of dotnet/skills, so those are left out.
const marketing = {
  skills: skills.filter(({ source }) => source.includes('marketingskills')),
  queries: prompts.filter(({ gold }) =>
    skills.some(({ id, source }) => id === gold[0] && source.includes('marketingskills')),
  ),
}

test.each([
  ['marketingskills', marketing],
  ['MetaTool', publicPool('metatool')],
])('offline, the sound skills of %s do not fail', { timeout: 240_000 }, async (name, pool) => {
  const { pass, inconclusive, fail, error } = await offlineVerdicts(pool)
  console.log(name, { pass, inconclusive, fail })
  expect(error).toBe(0)
  expect(fail / (pass + inconclusive + fail)).toBeLessThan(0.03)
})

test('offline, a skill whose name and description say nothing never passes', async () => {
  const verdicts = await offlineVerdicts(marketing, () => 'A general assistant for various things.')
  console.log('vague', verdicts)
  expect(verdicts.pass).toBe(0)
  expect(verdicts.fail).toBeGreaterThan(verdicts.inconclusive)
}, 240_000)
