import { expect, test } from 'vitest'
import { DAY_MS } from '#shared/score.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { installCaptures } from '#support/captures.ts'
import { NOW, startCore } from '#support/core.ts'
import { rescore } from './rescore.ts'

async function library() {
  const core = startCore()
  core.home.skill('source/alpha', 'Sort the mail.')
  core.home.skill('source/beta', 'Sort the files.')
  core.home.skill('source/gamma', 'Paint a fence.')
  await core.call('skills.add', { source: core.home.path('source'), confirm: true })
  installCaptures(core.home, { at: NOW })
  await core.call('app.scan', {})
  const rows = () => {
    const all = core.context.db.all<SkillRow>('SELECT * FROM sm_skills')
    return Object.fromEntries(all.map((row) => [row.id, row]))
  }
  return { ...core, rows }
}

test('ranks by the formula, from transcripts, text and ratings', async () => {
  const { call, rows } = await library()
  await call('skills.rate', { id: 'gamma', rating: 'bad' })

  // beta: 9 good uses. alpha: 4 good and 3 interrupted. gamma: 2 good, and the rating.
  const expected = { beta: 0.8024, alpha: 0.7252, gamma: 0.5954 }
  const ranked = await call('skills.list', {})
  expect(ranked.map(({ id, score }) => [id, score])).toEqual(
    Object.entries(expected).map(([id, score]) => [id, expect.closeTo(score, 3)]),
  )
  expect(rows().alpha).toMatchObject({
    score: expect.closeTo(expected.alpha, 3),
    usage_freq: 7,
    weekly_uses: '[0,0,0,0,0,0,0,0,0,0,0,0,7]',
    typed: 0,
    community_score: null,
    uniqueness: expect.closeTo(0.637023, 5),
    closest_uid: rows().beta.uid,
    success_rate: 4 / 7,
    outcome_good: 1,
    outcome_total: 1.75,
  })
})

test('new weights reorder the list at once', async () => {
  const { call } = await library()
  await call('settings.update', {
    weights: { usage: 0, community: 0, uniqueness: 5, success: 0, recency: 0 },
  })
  expect((await call('skills.list', {})).map(({ id, score }) => [id, score])).toEqual([
    ['gamma', expect.closeTo(0.838454, 5)],
    ['alpha', expect.closeTo(0.637023, 5)],
    ['beta', expect.closeTo(0.637023, 5)],
  ])
})

test('writes nothing until time has made a difference', async () => {
  const { context, clock, rows } = await library()
  const version = context.db.version()
  clock.now += 60_000
  await rescore(context)
  expect(context.db.version()).toBe(version)

  clock.now += 15 * DAY_MS
  await rescore(context)
  expect(rows().beta).toMatchObject({ usage_freq: 9, typed: 1, weekly_uses: '[0,0,0,0,0,0,0,0,0,0,9,0,0]' })

  clock.now += 75 * DAY_MS
  await rescore(context)
  expect(rows().beta).toMatchObject({ usage_freq: 0, typed: 0, weekly_uses: '[]', success_rate: 1 })
  expect(rows().beta.last_used).toBeGreaterThan(NOW - DAY_MS)
})

test('uniqueness follows a removal, its undo and an edit', async () => {
  const { call, home, rows } = await library()
  const before = rows()
  await call('skills.remove', { ids: ['beta'], confirm: true })
  expect(rows().alpha.closest_uid).toBe(before.gamma.uid)
  await call('log.undo', { confirm: true })
  for (const [id, { uniqueness, closest_uid, usage_freq }] of Object.entries(before)) {
    expect(rows()[id]).toMatchObject({ uniqueness, closest_uid, usage_freq })
  }

  home.write('.skills-manager/skills/gamma/SKILL.md', home.read('source/beta/SKILL.md'))
  await call('app.scan', {})
  const { beta, gamma } = rows()
  expect(gamma).toMatchObject({
    variant_of: '{"id":"beta","lines":0}',
    uniqueness: beta.uniqueness,
    closest_uid: before.alpha.uid,
  })
})

test('a row that lost its standing gets it back', async () => {
  const { context, rows } = await library()
  const before = rows()
  context.db.run("UPDATE sm_skills SET uniqueness = NULL, closest_uid = NULL, score = 0 WHERE id = 'beta'")
  await rescore(context)
  expect(rows()).toEqual(before)
})

test.each(["kind = 'builtin'", 'missing = 1'])(
  'a skill with %s is scored, and affects no other',
  async (change) => {
    const { context, rows } = await library()
    context.db.run(`UPDATE sm_skills SET ${change} WHERE id = 'beta'`)
    await rescore(context)
    const { alpha, beta, gamma } = rows()
    expect([alpha.closest_uid, beta.closest_uid]).toEqual([gamma.uid, alpha.uid])
    // alpha's 7 uses are now the most, so its usage term is whole.
    expect(alpha.score - 0.2 * Number(alpha.uniqueness)).toBeCloseTo(0.6317, 3)
    expect(beta.score).toBeGreaterThan(0.675)
  },
)
