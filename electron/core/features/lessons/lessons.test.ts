import { describe, expect, test } from 'vitest'
import type { LessonEvidence } from '#shared/model/lessons.ts'
import { findPrinciples } from '#shared/principles.ts'
import { attemptsInScript } from '#core/features/agents/attempts.ts'
import { CARD, codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { doneIfSkillSays, startModel } from '#support/models.ts'
import { withPrinciple } from './principle-text.ts'

const DRAIN = [
  'Requests were dropped because nothing drained the node',
  'Forgot to drain the node before restart and we dropped requests',
  'Dropped requests again; always drain the node',
] as const
const DISK = 'The disk was full of build logs'
const TOKEN = `ghp_${'a1B2'.repeat(9)}`
const TOPICS = 'tests logs docs names types locks queues caches flags ports roles builds labels quotas'.split(
  ' ',
)

async function start(body = '## Principles\n\n1. Read the runbook\n2. Always squash commits', env = {}) {
  const core = startCore(new Home(), env)
  const { home, act, call, clock } = core
  await act('skills.add', { source: home.skill('source/deploy', body) })
  const note = (text: string, conversation?: string) => {
    clock.now++
    return act('notes.add', { id: 'deploy', text, conversation })
  }
  const distill = async (options = {}) =>
    act('lessons.save', { drafts: (await call('lessons.distill', options)).drafts })
  const strike = async (text: string) => {
    for (const conversation of 'abc') await note(text, conversation)
    return distill()
  }
  const proposals = async () =>
    (await call('review.list', {}))
      .filter((item) => item.kind === 'proposal')
      .map((item) => ({ ...item, evidence: item.evidence as LessonEvidence }))
  const entry = () => home.read(`${LIBRARY}/deploy/SKILL.md`)
  const cards = () => call('cards.list', { id: 'deploy' })
  return { ...core, note, distill, strike, proposals, entry, cards }
}

describe('three strikes', () => {
  test('three alike notes make one card that invents nothing, and a principle that waits for approval', async () => {
    const { act, note, distill, cards, proposals, entry } = await start()
    const before = entry()
    for (const text of [...DRAIN, DISK]) await note(text)
    await distill()

    expect(await cards()).toMatchObject([
      {
        rootCause: 'nothing drained the node',
        solution: 'always drain the node',
        scenario: '',
      },
      { problem: DISK, solution: '(not recorded)', source: 'Noted on 2026-12-31' },
    ])
    expect(await proposals()).toMatchObject([{ evidence: { kind: 'principle', occasions: 3, room: null } }])
    expect(entry()).toBe(before)

    await note(DRAIN[0])
    expect(await proposals()).toMatchObject([{ proposal: 1, author: 'distill', evidence: { occasions: 4 } }])
    await act('proposals.approve', { proposal: 1 })
    expect(entry()).toContain(`3. ${DRAIN[2]} (revised 2026-12-31)`)
    await note(DRAIN[0])
    expect(await proposals()).toEqual([])
  })

  test('repeats in one conversation propose nothing; the third occasion does, and undo takes it back', async () => {
    const { act, call, note, distill, proposals } = await start()
    for (const text of DRAIN) await note(text, 'a')
    await distill()
    await note(DRAIN[0], 'b')
    expect(await proposals()).toEqual([])

    expect(codesOf((await note(DRAIN[1], 'c')).notices)).toContain('lessons.proposed.principle')
    await act('log.undo')
    expect(await proposals()).toEqual([])
    expect(Object.values((await call('lessons.list', {})).occasions)).toEqual([2])
  })

  test.each([{ GEMINI_CLI: '1' }, { CODEX_SESSION_ID: 'one' }, { CLAUDE_CODE_SESSION_ID: 'one' }])(
    "an agent's shell is no person: %o",
    async (env) => {
      const { call, note, distill, proposals } = await start(undefined, env)
      for (const text of DRAIN) await note(text)
      await distill()
      expect(await proposals()).toEqual([])
      expect((await call('lessons.list', {})).notes.map(({ typed }) => typed)).toEqual([false, false, false])
    },
  )

  test('a rejected proposal comes back only with a new occasion', async () => {
    const { act, note, strike, proposals } = await start()
    await strike(DISK)
    await note(DISK, 'd')
    await act('proposals.reject', { proposal: 1 })
    await note(DISK, 'd')
    expect(await proposals()).toEqual([])
    await note(DISK, 'e')
    expect(await proposals()).toMatchObject([{ proposal: 2, evidence: { occasions: 5 } }])
  })

  test('an agent cannot name conversations to make more occasions', async () => {
    const { strike, proposals } = await start(undefined, { OPENCODE: '1' })
    await strike(DISK)
    expect(await proposals()).toEqual([])
    const attemptsAt = (verb: string) =>
      attemptsInScript(`skills-manager notes ${verb} 3f9a disk`, { cwd: '/', home: '/' })
    expect([attemptsAt('mark'), attemptsAt('list')]).toMatchObject([[{ kind: 'approve' }], []])
  })

  test('a principle that was approved in other words stands; rolled back, a new occasion proposes it again', async () => {
    const { act, call, note, strike, proposals, entry } = await start()
    await strike(DISK)
    const [{ iteration }] = (await call('history.list', { id: 'deploy' })).toSorted(
      (a, b) => b.iteration - a.iteration,
    )
    await act('proposals.approve', {
      proposal: 1,
      text: `${entry().trimEnd()}\n3. Prune old output weekly\n`,
    })
    await note(DISK, 'd')
    expect(await proposals()).toEqual([])

    await act('history.rollback', { id: 'deploy', iteration })
    await note(DISK, 'e')
    expect(await proposals()).toMatchObject([{ proposal: 2, evidence: { occasions: 5 } }])
    await act('proposals.approve', { proposal: 2 })
    await act('history.rollback', { id: 'deploy', iteration })
    await note(DISK, 'e')
    expect(await proposals()).toEqual([])
  })

  test("a person's marking moves a note, and the proposal follows", async () => {
    const { act, call, strike, proposals, cards } = await start()
    await strike(DISK)
    const [{ id, card }] = (await call('lessons.list', {})).notes as [{ id: string; card: string }]
    await act('notes.mark', { note: id, slug: null })
    expect(await proposals()).toEqual([])
    expect((await call('lessons.distill', {})).drafts).toMatchObject([{ into: { problem: DISK } }])
    await act('notes.mark', { note: id, slug: card })
    expect(await proposals()).toHaveLength(1)
    await act('notes.remove', { note: id })
    expect(await proposals()).toEqual([])
    expect(await cards()).toHaveLength(1)
  })

  test('notes wait again when a rollback takes their card, and stale drafts are refused', async () => {
    const { act, call, note } = await start()
    await note(DISK)
    const { drafts } = await call('lessons.distill', {})
    await act('lessons.save', { drafts })
    await expect(act('lessons.save', { drafts })).rejects.toMatchObject(refusal('lessons.notWaiting'))
    await act('history.rollback', { id: 'deploy', iteration: 1, exact: true })
    expect((await call('lessons.distill', {})).drafts).toEqual(drafts)
  })

  test('the pointer and several proposals can all be approved, in a skill with no principles', async () => {
    const { act, strike, entry } = await start('Steps.')
    await strike(DISK)
    await strike(DRAIN[2])
    await act('zones.addPointer', { id: 'deploy' })
    for (const proposal of [2, 1]) await act('proposals.approve', { proposal })
    expect(findPrinciples(entry()).map(({ text }) => text)).toEqual([
      `${DRAIN[2]} (revised 2026-12-31)`,
      `Watch out: ${DISK} (revised 2026-12-31)`,
    ])
  })

  test('a Chinese skill gets a Chinese card, heading and date', async () => {
    const { act, note, distill, entry, cards } = await start('按照运行手册逐步部署服务，并在完成后检查日志。')
    for (const text of ['部署时磁盘空间不足', '磁盘空间不足，部署中断', '服务器磁盘空间不够，部署失败'])
      await note(text)
    await distill()
    await act('proposals.approve', { proposal: 1 })
    expect(await cards()).toMatchObject([{ solution: '（未记录）' }])
    expect(entry()).toContain('## 核心原则\n\n1. 注意：部署时磁盘空间不足（2026-12-31 修订）')
  })
})

describe('placing a principle', () => {
  test.each([
    ['# Principles\n1) A\n2) B\n   - b\n\nEnd\n', '# Principles\n1) A\n2) B\n   - b\n3) New\n\nEnd\n'],
    ['# Principles\n1. A\n\n1. B\n', '# Principles\n1. A\n\n1. B\n\n1. New\n'],
    ['# Principles\n* A\n', '# Principles\n* A\n* New\n'],
    ['# 原则\n1、甲\n', '# 原则\n1、甲\n2、New\n'],
    ['# 原则\n1.甲\n', '# 原则\n1.甲\n2. New\n'],
    ['# Principles\n\nBe kind.\n\n# Steps\n', '# Principles\n\nBe kind.\n\n1. New\n\n# Steps\n'],
  ])('follows the list in %j', (before, after) => {
    expect(withPrinciple(before, 'New', null)?.text).toBe(after)
  })

  const full = (last: string) =>
    `## Principles\n\n${[...TOPICS.map((topic) => `Check ${topic}`), last].map((text, at) => `${at + 1}. ${text}`).join('\n')}`

  test('at the cap, two alike principles are merged', async () => {
    const { act, strike, proposals, entry } = await start(full('Check tests twice'))
    await strike(DISK)
    expect(await proposals()).toMatchObject([{ evidence: { room: { action: 'merge' } } }])
    await act('proposals.approve', { proposal: 1 })
    expect(entry()).toContain('1. Check tests. Check tests twice (revised')
    expect(findPrinciples(entry())).toHaveLength(15)
  })

  test.each([
    [
      { principles: [2, 7], merged: 'Check logs and queues' },
      /2\. Check logs and queues \([^]*7\. Prune logs/,
    ],
    [{ principles: [3], merged: null }, /1\. Check tests\n[^]*3\. Prune logs/],
  ])("a model's way to make room, %j, outlasts a further note", async (room, result) => {
    const groups = [
      { notes: [1, 2, 3], card: { title: 'Prune logs', problem: DISK }, principle: 'Prune logs' },
    ]
    const { env } = await startModel(() => ({ groups, room }))
    const { act, note, distill, entry } = await start(full('Check tests twice'), env)
    for (const conversation of 'abc') await note(DISK, conversation)
    await distill({ model: 'openai:stand-in' })
    await note(DISK, 'd')
    await act('proposals.approve', { proposal: 1 })
    expect(entry()).toMatch(result)
    expect(findPrinciples(entry())).toHaveLength(15)
  })

  test('otherwise one that is no red line becomes a card', async () => {
    const { act, strike, entry, cards } = await start(full('Never skip a review'))
    await strike(DISK)
    await act('proposals.approve', { proposal: 1 })
    expect(entry()).toContain(`14. Watch out: ${DISK} (revised 2026-12-31)\n15. Never skip a review`)
    expect(await cards()).toMatchObject([{ solution: 'Check quotas' }, { problem: DISK }])
  })
})

describe('contradictions', () => {
  test('a card that forbids what a principle asks proposes its revision at once', async () => {
    const { act, note, distill, entry } = await start()
    await note('Never squash commits: it breaks bisect')
    await distill()
    await act('proposals.approve', { proposal: 1 })
    expect(entry()).toContain('2. Never squash commits: it breaks bisect (revised 2026-12-31)')
  })

  test('a person can say so, and a rejection stands', async () => {
    const { act, call, proposals } = await start()
    await act('cards.add', { id: 'deploy', card: CARD })
    const marking = { id: 'deploy', slug: 'drain-first', principle: 1 }
    await expect(call('cards.contradict', { ...marking, principle: 3 })).rejects.toMatchObject(
      refusal('lessons.noSuchPrinciple'),
    )
    await act('cards.contradict', marking)
    expect(await proposals()).toMatchObject([
      { evidence: { kind: 'revision', contradicts: 'Read the runbook' } },
    ])
    await act('proposals.reject', { proposal: 1 })
    expect((await call('cards.contradict', marking)).status).toBe('unchanged')
  })
})

describe('with a model', () => {
  const model = 'openai:stand-in'

  test('it groups, words and finds contradictions, and sees no secret', async () => {
    const card = { title: 'Keep commits apart', problem: 'Bisect is useless', rootCause: null }
    const groups = [{ notes: [1, 2], card, contradicts: 1, principle: 'Squash only fixups' }]
    const { env, requests } = await startModel(() => ({ groups }))
    const { call, note, distill, cards, proposals } = await start(`# Principles\n- Squash with ${TOKEN}`, env)
    await note('Bisect stopped at one huge change')
    await note('无法二分查找')
    expect(await call('lessons.plan', { model })).toMatchObject({ modelCalls: 1 })
    await distill({ model })

    expect(requests.map(({ prompt }) => prompt.includes('Squash with SECRET_1_HIDDEN'))).toEqual([true])
    expect(await cards()).toMatchObject([{ title: card.title, rootCause: '' }])
    expect(await proposals()).toMatchObject([
      { evidence: { kind: 'revision', wording: 'Squash only fixups' } },
    ])
  })

  test.each([[[]], [[{ notes: [1], existingCard: 'made-up' }]]])(
    'the answer %j is an error',
    async (groups) => {
      const { call, note } = await start(undefined, (await startModel(() => ({ groups }))).env)
      await note(DISK)
      await expect(call('lessons.distill', { model })).rejects.toMatchObject(refusal('error.modelBadAnswer'))
    },
  )
})

test('no way of writing a note or a card keeps a secret', async () => {
  const { home, act, call, note } = await start()
  await note(`Login failed with ${TOKEN}`)
  await act('cards.add', { id: 'deploy', card: { ...CARD, title: `Rotate ${TOKEN}` } })
  await act('cards.edit', { id: 'deploy', slug: 'rotate-hidden', card: { solution: `Use ${TOKEN}` } })
  await act('files.save', {
    id: 'deploy',
    path: 'references/lesson-own.md',
    text: `# ${TOKEN}\n`,
    base: null,
  })
  const kept = [
    await call('lessons.list', {}),
    await call('cards.list', { id: 'deploy' }),
    await call('log.list', {}),
    home.read(`${LIBRARY}/deploy/references/LESSONS.md`),
  ]
  expect(JSON.stringify(kept)).not.toMatch(/a1B2/i)
})

test('a card becomes one runnable case, whose prompt does not give the lesson away', async () => {
  const { act, call } = await start()
  await act('cards.add', { id: 'deploy', card: CARD })
  await act('cards.toCase', { id: 'deploy', slug: 'drain-first' })
  expect((await call('cards.toCase', { id: 'deploy', slug: 'drain-first' })).status).toBe('unchanged')
  const { behavior } = await call('tests.cases', { target: 'deploy' })
  expect(behavior).toMatchObject([
    {
      prompt: expect.not.stringMatching(/drain/i),
      assertions: [expect.stringContaining(CARD.solution), expect.stringContaining(CARD.antiPattern)],
    },
  ])
})

test("a card's case fails until the skill teaches the lesson", async () => {
  const { env } = await startModel((request) => {
    if (!request.system.includes('numbered assertions')) return doneIfSkillSays('deploy', 'Drain')(request)
    const { answer, assertions } = JSON.parse(request.prompt)
    return {
      grades: assertions.map(({ number }) => ({ number, evidence: answer, passed: answer === 'Done' })),
    }
  })
  const { act, call, entry } = await start(undefined, env)
  await act('cards.add', { id: 'deploy', card: CARD })
  await act('cards.toCase', { id: 'deploy', slug: 'drain-first' })
  const models = { model: 'claude-haiku-4-5', judge: 'gpt-5.4' }
  const run = () => call('tests.behavior', { target: 'deploy', simulated: true, ...models })
  expect(await run()).toMatchObject({ verdict: 'fail' })
  await act('zones.revise', { id: 'deploy', text: `${entry()}\nDrain the node.\n`, reason: 'Learned' })
  expect(await run()).toMatchObject({ verdict: 'pass' })
})
