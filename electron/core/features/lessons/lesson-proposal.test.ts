import { expect, test } from 'vitest'
import { findPrinciples } from '#shared/principles.ts'
import { codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'

const ENTRY = `${LIBRARY}/deploy/SKILL.md`
const LESSON = 'Always drain the node'
const SLUG = 'always-drain-the-node'
const TOPICS = 'tests logs docs names types locks queues caches flags ports roles builds labels quotas'.split(
  ' ',
)

/** A skill with these principles, and a proposal from three notes. */
async function start(principles = ['Read the runbook']) {
  const core = startCore()
  const { home, act, call } = core
  const list = principles.map((text) => `- ${text}`).join('\n')
  await act('skills.add', { source: home.skill('source/deploy', `## Principles\n\n${list}`) })
  const note = (text = LESSON) => act('notes.add', { id: 'deploy', text })
  const strike = async (text = LESSON) => {
    for (let count = 0; count < 3; count++) await note(text)
    await act('lessons.save', { drafts: (await call('lessons.distill', {})).drafts })
  }
  await strike()
  return {
    ...core,
    note,
    strike,
    proposals: async () => (await call('review.list', {})).filter((item) => item.kind === 'proposal'),
    revise: (from: string, to: string) =>
      act('zones.revise', { id: 'deploy', text: home.read(ENTRY).replace(from, to), reason: 'By hand' }),
    principles: () => findPrinciples(home.read(ENTRY)).map(({ text }) => text.replace(/ \(revised.*/, '')),
  }
}

test('a proposed principle goes after one that was added meanwhile, even outside', async () => {
  const { home, act, proposals, principles } = await start()
  home.write(ENTRY, `${home.read(ENTRY).trimEnd()}\r\n- Keep it small`)
  await act('zones.approve', { id: 'deploy', reason: 'Mine' })
  expect(await proposals()).toMatchObject([{ stale: false, hunks: [{ added: [`- ${LESSON}`] }] }])
  await act('proposals.approve', { proposal: 1 })
  expect(principles()).toEqual(['Read the runbook', 'Keep it small', LESSON])
})

test('it makes room if the list has filled meanwhile', async () => {
  const { act, call, revise, proposals, principles } = await start(TOPICS.map((topic) => `Check ${topic}`))
  await revise('- Check tests', '- Sign the tag\n- Check tests')
  expect(await proposals()).toMatchObject([{ evidence: { room: { principles: ['Check quotas'] } } }])
  await act('proposals.approve', { proposal: 1 })
  expect([principles().length, principles().at(-1)]).toEqual([15, LESSON])
  expect(await call('cards.list', { id: 'deploy' })).toMatchObject([{}, { solution: 'Check quotas' }])
})

test('it is not added again if a person has written it in', async () => {
  const { act, revise, proposals, principles } = await start()
  await revise('runbook', `runbook\n- ${LESSON}`)
  expect(await proposals()).toMatchObject([{ stale: false, rebased: true, hunks: [] }])
  await act('proposals.approve', { proposal: 1 })
  expect(principles()).toEqual(['Read the runbook', LESSON])
})

test('an edit of an older copy never takes back a principle that was approved since', async () => {
  const { act, note, strike, proposals, principles } = await start()
  await strike('Always prune the build logs')
  const edit = async () => (await proposals())[0].diff.after.replace('drain the', 'drain each')
  const older = await edit()
  await act('proposals.approve', { proposal: 2 })
  await note()
  await expect(act('proposals.approve', { proposal: 1, text: older })).rejects.toMatchObject(
    refusal('error.editOverlaps'),
  )
  await act('proposals.approve', { proposal: 1, text: await edit() })
  expect(principles()).toEqual(['Read the runbook', 'Always prune the build logs', 'Always drain each node'])
})

test('it leaves Review while its card is retired, and returns if its evidence still stands', async () => {
  const { act, call, proposals } = await start()
  const retire = (retired: boolean) => act('cards.retire', { id: 'deploy', slug: SLUG, retired })
  expect(codesOf((await retire(true)).notices)).toContain('lessons.withdrawn')
  expect([await proposals(), await call('review.count', {})]).toEqual([[], 0])
  await retire(false)
  expect(await proposals()).toMatchObject([{ proposal: 1 }])

  await retire(true)
  await act('notes.remove', { note: (await call('lessons.list', {})).notes[0].id })
  await retire(false)
  expect(await proposals()).toEqual([])
})

test.each([
  ['history.rollback', { iteration: 1, exact: true }],
  ['files.delete', { path: `references/lesson-${SLUG}.md` }],
])('it leaves Review when %s takes its card, and returns with an undo', async (command, input) => {
  const { act, proposals } = await start()
  await act(command, { id: 'deploy', ...input })
  expect(await proposals()).toEqual([])
  await act('log.undo')
  expect(await proposals()).toHaveLength(1)
})
