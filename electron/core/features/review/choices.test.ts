import { expect, test } from 'vitest'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { requireSkill } from '#core/kernel/skills/skills.ts'
import { putProposal } from '#core/features/editing/proposal-rows.ts'
import { codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'

const ENTRY = `${LIBRARY}/foo/SKILL.md`
const BASE = skillText('foo', 'One.\n\nTwo.\n\nThree.\n\nFour.')
const PROPOSED = BASE.replace('One.', 'First.').replace('Three.', 'Third.')
const regression = { verdict: 'pass', lint: [], comparisons: [], gain: null, notices: [] }
const evidence = {
  kind: 'candidate',
  run: 1,
  ending: 'success',
  scores: { current: 70, candidate: 85 },
  regression,
}

async function start(saved = BASE) {
  const core = startCore()
  const { home, act, call, context } = core
  home.write('source/foo/SKILL.md', saved)
  await act('skills.add', { source: home.path('source/foo') })
  await runOperation(context, {}, (draft) => {
    const proposed = { base: BASE, text: PROPOSED, author: 'optimiser', reason: 'Clearer', evidence }
    putProposal(draft, requireSkill(context, 'foo'), proposed)
  })
  return {
    ...core,
    item: async () => (await call('review.list', {}))[0],
    approve: (choice = {}) => act('proposals.approve', { proposal: 1, ...choice }),
    revise: (from: string, to: string) =>
      act('zones.revise', { id: 'foo', text: home.read(ENTRY).replace(from, to), reason: 'By hand' }),
  }
}

test('a hunk is approved alone, in the manner of the file, and the history credits both people', async () => {
  const { home, call, context, item, approve } = await start(`\uFEFF${BASE.replaceAll('\n', '\r\n')}`)
  const { hunks, rebased } = await item()
  expect([hunks.map(({ added }) => added), rebased]).toEqual([[['First.'], ['Third.']], false])

  const plan = await approve({ hunks: [hunks[1].key] })
  expect(codesOf(plan.notices)).toContain('proposal.untested.part')
  expect(home.read(ENTRY)).toContain('One.\r\n\r\nTwo.\r\n\r\nThird.\r\n')
  expect((await call('history.list', { id: 'foo' })).at(-1)).toMatchObject({
    author: context.author,
    proposedBy: 'optimiser',
    reason: 'Clearer',
  })
  expect(await call('review.list', {})).toEqual([])
})

test('the tests still cover a candidate of which every hunk is taken', async () => {
  const { item, approve } = await start()
  const plan = await approve({ hunks: (await item()).hunks.map(({ key }) => key) })
  expect([plan.summary.code, plan.notices]).toEqual(['op.approveProposal', []])
})

test('a change to SKILL.md voids the keys that were shown, and the tests', async () => {
  const { home, item, approve, revise } = await start()
  const shown = (await item()).hunks[0].key
  await revise('Four.', 'Last.')
  await expect(approve({ hunks: [shown] })).rejects.toMatchObject(refusal('error.noSuchHunk'))
  expect(await item()).toMatchObject({ rebased: true, stale: false })
  expect(codesOf((await approve()).notices)).toEqual(['proposal.untested.rebased'])
  expect(home.read(ENTRY)).toMatch(/First[^]*Third[^]*Last/)
})

test('an edit takes back nothing that changed meanwhile', async () => {
  const { home, approve, revise } = await start()
  await revise('Four.', 'Last.')
  const plan = await approve({ text: PROPOSED.replace('First.', 'Mine.') })
  expect(codesOf(plan.notices)).toEqual(['proposal.untested.edited'])
  expect(home.read(ENTRY)).toMatch(/Mine[^]*Third[^]*Last/)
})

test('a bad edit is refused by its cause, and one that overlaps can be settled by hand', async () => {
  const { home, item, approve, revise } = await start()
  const both = { text: PROPOSED, hunks: [(await item()).hunks[0].key] }
  await expect(approve(both)).rejects.toMatchObject(refusal('error.hunksOrEdit'))
  await expect(approve({ text: 'No front matter' })).rejects.toMatchObject(refusal('error.losesField'))

  await revise('One.', 'Uno.')
  const { said, details } = await approve({ text: PROPOSED }).catch((error) => error)
  expect(said.code).toBe('error.editOverlaps')
  const base = details.current
  await expect(approve({ text: details.merged, base })).rejects.toMatchObject(refusal('error.editHasMarkers'))
  await approve({ text: PROPOSED.replace('First.', 'Uno, first.'), base })
  expect(home.read(ENTRY)).toMatch(/Uno, first[^]*Third/)
})
