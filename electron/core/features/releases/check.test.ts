import { expect, test } from 'vitest'
import { codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'
import { Home, skillText } from '#support/home.ts'
import { doneIfSkillSays, startModel, type ModelRequest } from '#support/models.ts'

const CASES = JSON.stringify({ evals: [{ id: 'works', prompt: 'Do it', checks: { outputMatches: 'Done' } }] })

async function start(answer: (request: ModelRequest) => unknown, withCases: string) {
  const core = startCore(new Home(), (await startModel(answer)).env)
  const { home, act, call } = core
  home.skill('source/fetch', 'Fetch well.\n\nThen stop.')
  home.skill('source/report', 'First use the `fetch` skill.')
  home.write(`source/${withCases}/evals/evals.json`, CASES)
  await act('skills.add', { source: home.path('source') })
  const check = async (before: object) => {
    const input = { id: 'fetch', before, model: 'claude-haiku-4-5' }
    const plan = await call('checks.plan', input)
    return { plan, ...(await call('checks.run', { ...input, seen: plan.unseen?.digest })) }
  }
  return { ...core, check }
}

test("a removal is checked on the dependents' cases, and changes nothing", async () => {
  const { home, check } = await start(doneIfSkillSays('fetch', 'Fetch well.'), 'report')
  const before = home.tree(LIBRARY)
  const { plan, regression } = await check({ kind: 'removal' })
  expect(codesOf(plan.impact)).toEqual(['impact.removal'])
  expect(regression).toMatchObject({
    verdict: 'fail',
    removal: true,
    comparisons: [{ layer: 'dependent', skill: 'report' }],
  })
  expect(home.tree(LIBRARY)).toEqual(before)
})

test('a text whose front matter is invalid fails, though the live one has the same fault', async () => {
  const { home, act, check } = await start(doneIfSkillSays('fetch', 'Fetch well.'), 'fetch')
  await act('zones.protect', { id: 'fetch', protect: false })
  home.skill(`${LIBRARY}/fetch`, 'Fetch well.', 'Fetches: anything.')
  const text = `${home.read(`${LIBRARY}/fetch/SKILL.md`)}\nThen stop.\n`
  for (const before of [{ kind: 'revision', text }, { kind: 'release' }])
    expect((await check(before)).regression).toMatchObject({ verdict: 'fail', lint: [{ rule: 'yaml' }] })
})

test('offline, a reworded description is inconclusive: no regression, and no gain', async () => {
  const { home, act, call } = startCore()
  home.skill('source/pdf', 'Steps.', 'Merge scanned files.')
  home.write(
    'source/pdf/evals/triggers.json',
    '[{"query": "merge these two scanned files", "should_trigger": true}]',
  )
  await act('skills.add', { source: home.path('source') })
  const text = skillText('pdf', 'Steps.', 'Combine documents into one.')
  const { regression } = await call('checks.run', { id: 'pdf', before: { kind: 'revision', text } })
  expect(regression).toMatchObject({ verdict: 'inconclusive', gain: null })
})

test('a proposal is checked as it would be approved', async () => {
  const { call, check } = await start(doneIfSkillSays('fetch', 'Fetch well.'), 'fetch')
  const replace = { from: 'Fetch well.\n\nThen stop.', to: 'Guess.\n\nThen rest.' }
  await call('proposals.add', { id: 'fetch', replace, reason: 'Why' })
  const [{ hunks }] = await call('review.list', {})
  const proposal = { kind: 'proposal', proposal: 1 }
  expect((await check(proposal)).regression.verdict).toBe('fail')
  expect((await check({ ...proposal, hunks: [hunks[1].key] })).regression.verdict).toBe('pass')
  await expect(call('checks.plan', { id: 'report', before: proposal })).rejects.toMatchObject(
    refusal('error.noSuchProposal'),
  )
})

test("a check's result stays on its proposal, and is stale once the skill changes", async () => {
  let isDown = false
  const works = doneIfSkillSays('fetch', 'Fetch well.')
  const { home, call, act, check } = await start(
    (request) => (isDown ? { status: 400 } : works(request)),
    'fetch',
  )
  const replace = { from: 'Fetch well.\n\nThen stop.', to: 'Guess.\n\nThen rest.' }
  await call('proposals.add', { id: 'fetch', replace, reason: 'Why' })
  const item = async () => (await call('review.list', {})).find(({ kind }) => kind === 'proposal')
  const proposal = { kind: 'proposal', proposal: 1 }
  const part = { ...proposal, hunks: [(await item()).hunks[1].key] }
  expect((await item()).check).toBeNull()
  await check(part)
  expect((await item()).check).toMatchObject({ whole: false, regression: { verdict: 'pass' } })

  // Neither a part that passes nor an error hides that the whole failed.
  await check(proposal)
  await check(part)
  isDown = true
  await check(proposal)
  expect((await item()).check).toMatchObject({ whole: true, stale: null, regression: { verdict: 'fail' } })

  const text = home.read(`${LIBRARY}/fetch/SKILL.md`).replace('Use for', 'Use it for')
  await act('zones.revise', { id: 'fetch', text, reason: 'Clearer' })
  expect((await item()).check.stale).toBe('skill')
  await act('log.undo')
  expect((await item()).check.stale).toBeNull()
})

test.each([
  [{ text: 'Hm' }, 'fail'],
  [{ status: 400 }, 'error'],
])(
  'a first release whose model answers %j is a %s, though it is no worse than itself',
  async (answer, verdict) => {
    const { check } = await start(() => answer, 'fetch')
    expect((await check({ kind: 'release' })).regression.verdict).toBe(verdict)
  },
)
