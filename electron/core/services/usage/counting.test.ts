import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { DAY_MS } from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { RatingRow } from '#core/foundation/db/rows.ts'
import { LIBRARY, NOW, startCore } from '#support/core.ts'
import { SEEDED } from '#support/arbitraries.ts'
import { allUses } from '#support/uses.ts'
import { Attribution } from './attribution.ts'
import { countUses } from './counting.ts'
import { EventRecorder } from './events.ts'
import { emptyTally, tallyUsage } from './summary.ts'
import { correctedLoads, NOT_A_CORRECTION } from './troubles.ts'
import { EVIDENCE, usesAmong } from './turns.ts'

/** From every event at once, with no cluster and nothing stored. */
function fromScratch(ctx: Context) {
  const uses = usesAmong(ctx.db.all(EVIDENCE), new Attribution(ctx)).toSorted((a, b) => a.at - b.at)
  const corrections = correctedLoads(ctx)
  const rated = ctx.db
    .all<RatingRow>('SELECT * FROM sm_ratings')
    .map(({ skill_uid, at }) => uses.findLast((use) => use.uid === skill_uid && use.at <= at))
  return uses.map((use) => {
    const corrected =
      !rated.includes(use) && use.loads.some(({ tool, id }) => corrections.has(`${tool} ${id}`))
    return { ...use, corrected, good: use.good && !corrected }
  })
}

function expectSameAsFromScratch(ctx: Context) {
  const uses = fromScratch(ctx).sort((a, b) => a.serial - b.serial)
  expect(allUses(ctx)).toEqual(
    uses.map((use) => ({ ...use, place: undefined, conversation: undefined, interrupted: undefined })),
  )

  const tallies = tallyUsage(ctx)
  for (const { uid } of ctx.db.all<{ uid: string }>('SELECT uid FROM sm_skills')) {
    const own = uses.filter((use) => use.uid === uid)
    const loaded = own.filter((use) => use.loaded)
    const recent = loaded.filter(({ at }) => NOW - at <= 90 * DAY_MS)
    const weeks = recent.map(({ at }) => 12 - Math.floor(Math.max(0, NOW - at) / DAY_MS / 7))
    expect(tallies.get(uid) ?? emptyTally()).toMatchObject({
      uses: recent.length,
      byTool: new Map([...Map.groupBy(recent, ({ tool }) => tool)].map(([tool, all]) => [tool, all.length])),
      weekly: Array.from(
        { length: recent.length > 0 ? 13 : 0 },
        (_, at) => weeks.filter((week) => week === at).length,
      ),
      typed: recent.some(({ typed }) => typed),
      lastUsed: loaded.length > 0 ? Math.max(...loaded.map(({ at }) => at)) : null,
      outcomes: {
        inferredGood: own.filter(({ good }) => good).length,
        inferredBad: own.filter(({ good }) => !good).length,
      },
    })
  }

  const pairs = Map.groupBy(
    uses.filter(({ loaded }) => loaded),
    (use) => use.conversation,
  )
    .values()
    .map((own) => [...new Set(own.map(({ uid }) => uid))])
    .flatMap((uids) =>
      uids.flatMap((first) => uids.filter((second) => first <= second).map((second) => first + second)),
    )
  const stored = ctx.db.all<{ key: string; n: number }>(
    'SELECT first || second AS key, conversations AS n FROM sm_use_pairs',
  )
  expect(stored.flatMap(({ key, n }) => Array.from({ length: n || 1 }, () => key)).sort()).toEqual(
    [...pairs].sort((a, b) => (a < b ? -1 : 1)),
  )
}

const one = fc.constantFrom
const name = one('alpha', 'beta', 'gamma')
const uid = one('u1', 'u2', 'u3')
const tool = one('codex', 'codex', 'codex', 'cursor', 'other')
const id = fc.nat(11).map((number) => `call-${number}`)
const place = one('/skills/alpha', '/skills/beta')
const at = fc
  .tuple(one(0, 0, 0, 0, 0, 7, 90, -1), one(0, 0, 0, 1, 2, 3, 5, 9, 14, 200))
  .map(([days, minutes]) => NOW - days * DAY_MS - minutes * 60_000)
const event = fc.record({
  id,
  turn: one('', '', 't1', 't2', 't3', 't4', 't5', 't6'),
  kind: one('model', 'user', 'user', 'read', 'edit', 'interrupt', 'mcp', 'mcp', 'served', 'served', 'served'),
  status: one('ok', 'ok', 'ok', 'failed', 'unconfirmed'),
  name,
  path: fc.option(place, { nil: undefined, freq: 2 }),
  cwd: one('/one', '/two'),
  at,
})

type Step = (ctx: Context) => unknown
const sql = (text: string, ...values: fc.Arbitrary<string | number>[]) =>
  fc
    .tuple(...values)
    .map((chosen): Step =>
      Object.assign(({ db }: Context) => db.run(text, ...chosen), { toString: () => text + chosen.join() }),
    )
const report = fc.tuple(tool, event, one(null, 'a.jsonl', 'b.jsonl')).map(([by, said, transcript]): Step => {
  const isSure = said.kind === 'served' || (said.kind === 'user' && transcript === null)
  const sent = {
    ...said,
    id: said.kind === 'served' ? `${said.id}:served` : said.id,
    status: isSure ? 'ok' : said.status,
  } as const
  return Object.assign((ctx: Context) => new EventRecorder(ctx).record(by, sent, transcript), {
    toString: () => JSON.stringify([by, sent, transcript]),
  })
})
const ADD_SKILL = `INSERT OR IGNORE INTO sm_skills (uid, id, link_name, kind, path, added_at, mutable, pinned, tags, note, pointer_dismissed)
  SELECT uid, uid, name, 'library', uid, at, 1, 0, '[]', '', 0 FROM (SELECT ? AS uid, ? AS name, ? AS at)`
const change = fc.oneof(
  sql(ADD_SKILL, uid, name, at),
  sql('DELETE FROM sm_skills WHERE uid = ?', uid),
  sql('UPDATE sm_skills SET link_name = ? WHERE uid = ?', name, uid),
  sql('UPDATE sm_skills SET id = ? || uid WHERE uid = ?', name, uid),
  sql("INSERT OR REPLACE INTO sm_renames VALUES (?, ?, ?, '', '[]', ?)", uid, name, name, at),
  sql("INSERT OR REPLACE INTO sm_replaced VALUES (?, 'old', ?, '', ?)", uid, name, uid),
  sql('DELETE FROM sm_replaced WHERE uid = ?', uid),
  sql('INSERT OR REPLACE INTO sm_known_paths VALUES (?, ?)', place, uid),
  sql("INSERT OR REPLACE INTO sm_sightings VALUES ('/skills', ?, ?, '', '')", name, uid),
  sql(
    "INSERT OR REPLACE INTO sm_verdicts SELECT serial, ? FROM sm_events WHERE id GLOB ? || '*'",
    fc.nat(1),
    id,
  ),
  sql(
    "INSERT OR IGNORE INTO sm_troubles VALUES ('codex', 'said', ?, 'correction', ?, 1, '', '')",
    id,
    one('x', 'y'),
  ),
  sql(
    "INSERT OR IGNORE INTO sm_troubles SELECT tool, 'said', id, 'correction', ?, 1, '', '' FROM sm_events",
    one('x', 'y'),
  ),
  sql("UPDATE sm_troubles SET lesson = 'x' WHERE load = ?", id),
  sql('DELETE FROM sm_troubles WHERE load = ?', id),
  sql('INSERT OR IGNORE INTO sm_settled VALUES (?)', one(`${NOT_A_CORRECTION}x`)),
  sql('DELETE FROM sm_settled'),
  sql('INSERT INTO sm_ratings VALUES (hex(randomblob(8)), ?, 1, ?, NULL)', uid, at),
  sql('DELETE FROM sm_events WHERE id = ?', id),
)

test('whatever arrives or changes, in any order, the stored uses are those that all the events give', async () => {
  const { context } = startCore()
  const step = fc.oneof({ arbitrary: report, weight: 2 }, { arbitrary: change, weight: 1 })
  const rounds = fc.array(fc.array(step, { minLength: 1, maxLength: 4 }), { maxLength: 30, size: 'max' })
  await fc.assert(
    fc.property(rounds, (all) => {
      context.db.exec('BEGIN')
      try {
        context.db.run(ADD_SKILL, 'u1', 'alpha', 0)
        context.db.run(ADD_SKILL, 'u2', 'beta', 0)
        for (const steps of all) {
          for (const each of steps) each(context)
          expectSameAsFromScratch(context)
        }
      } finally {
        context.db.exec('ROLLBACK')
      }
    }),
    { ...SEEDED, numRuns: 100 },
  )
})

test('after a new use, no command reads a row for each old one', async () => {
  const rowsRead = async (old: number) => {
    const { context, call, act, addSkills, home } = startCore()
    await addSkills('alpha', 'beta')
    const use = (number: number, time: number) =>
      new EventRecorder(context).record(
        'claude-code',
        {
          id: `${number}`,
          turn: `${number}`,
          kind: 'model',
          status: 'ok',
          path: home.path(`${LIBRARY}/alpha`),
          cwd: home.path('.'),
          at: time,
        },
        `${number}.jsonl`,
      )
    context.db.write(() => {
      for (let number = 0; number < old; number++) use(number, NOW - (2 + (number % 5)) * DAY_MS)
    })
    countUses(context)
    await call('app.scan', {})
    use(old, NOW)

    const [all, get] = [vi.spyOn(context.db, 'all'), vi.spyOn(context.db, 'get')]
    await call('app.scan', {})
    await act('skills.rate', { id: 'alpha', rating: 'good' })
    await addSkills('gamma')
    await act('skills.rename', { id: 'alpha', name: 'omega' })
    await call('insights.get', {})
    await call('graph.get', {})
    expect((await call('skills.show', { id: 'omega' })).signals.usage.raw).toBe(old + 1)
    return get.mock.calls.length + all.mock.results.flatMap(({ value }) => value).length
  }
  expect(await rowsRead(2500)).toBeLessThan((await rowsRead(10)) + 100)
})
