// Checks each use of a skill against its cards while the transcript is there, and keeps the answer for when it is gone.
import type { Card } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { readCards } from '#core/services/cards/card-index.ts'
import { countUses } from '#core/services/usage/counting.ts'
import type { EventRow } from '#core/services/usage/events.ts'
import { orSkip, transcriptAt } from '#core/services/usage/ingest.ts'
import { referencesTo } from '#core/services/usage/references.ts'
import type { TroubleRow } from '#core/services/usage/troubles.ts'
import { dateCard, retirementsOf, shortHash } from './card-dates.ts'
import type { CardProblem } from './card-problem.ts'

/** `file` is the path of its transcript. */
type ReadLoad = EventRow & { file: string }

/** One use of a skill, as it was checked against one card. */
export interface CardUseRow {
  slug: string
  /** Its tool and turn. */
  use: string
  at: number
  /** Changes with the card's wording and with the use's troubles. */
  basis: string
  /** JSON: for each trouble that was the card's problem, its `lesson`. */
  problems: string
}

const LEAST_USES = 20

const READ_LOADS = `
  SELECT sm_events.*, seen.path AS file FROM sm_events JOIN sm_read_loads seen USING (tool, id)
  WHERE serial IN (SELECT value FROM json_each(?)) ORDER BY at DESC`
/** The loads that name their skill in one way, as one row, so that finding nothing new is quick. */
const LOAD_GROUP = `
  SELECT json_group_array(DISTINCT serial) AS serials,
    concat_ws(' ', total(length(seen.path)), total(troubles.rowid), count(troubles.id), group_concat(lesson)) AS state
  FROM sm_counted CROSS JOIN sm_events USING (serial) CROSS JOIN sm_read_loads seen USING (tool, id)
  LEFT JOIN sm_troubles troubles ON troubles.tool = seen.tool AND troubles.load = seen.id
  WHERE reference = ? HAVING count(*) > 0`
type LoadGroup = { serials: string; state: string }
const TROUBLES = 'SELECT * FROM sm_troubles WHERE tool = ? AND load = ? ORDER BY id'
const KEEP_USE = 'INSERT OR REPLACE INTO sm_card_uses VALUES (?, ?, ?, ?, ?, ?)'
const MARK_COUNTED = 'UPDATE sm_card_dates SET counted = ? WHERE skill_uid = ? AND slug = ? AND wording = ?'
const WITH_CARDS =
  "SELECT uid FROM sm_skills WHERE NOT missing AND (card_count > 0 OR kind IN ('found', 'plugin'))"

async function checkUses(
  ctx: Context,
  skill: SkillRow,
  cards: { card: Card; wording: string }[],
  loads: ReadLoad[],
  hasTime: () => boolean,
): Promise<{ rows: CardUseRow[]; isDone: boolean }> {
  const stored = ctx.db.all<CardUseRow>('SELECT * FROM sm_card_uses WHERE skill_uid = ?', skill.uid)
  const bases = new Map(stored.map(({ slug, use, basis }) => [`${use} ${slug}`, basis]))
  const problems = new Map<string, CardProblem>()
  const wasRetired = retirementsOf(ctx, skill.uid)
  const rows: CardUseRow[] = []

  for (const [use, own] of Map.groupBy(loads, ({ tool, turn }) => `${tool} ${turn}`)) {
    const troubles = own.flatMap(({ tool, id }) => ctx.db.all<TroubleRow>(TROUBLES, tool, id))
    const ids = troubles.length > 0 ? shortHash(troubles.map(({ id, lesson }) => id + lesson).join()) : ''
    const first = own.at(-1)
    if (!first) continue
    const due = cards.filter(
      ({ card, wording }) =>
        bases.get(`${use} ${card.slug}`) !== wording + ids && !wasRetired(card.slug, first.at),
    )
    // Without its transcript, only a use that had no trouble could be told, and counting those alone would flatter the past.
    if (due.length === 0 || !(await transcriptAt(ctx, first.file))) continue
    if (!hasTime()) return { rows, isDone: false }
    const { CardProblem, readTrouble } = await import('./card-problem.ts')
    await orSkip(first.file, [], async () => {
      const read = []
      for (const trouble of troubles) {
        const words = await readTrouble(ctx, trouble)
        if (!words) return
        read.push({ words, lesson: trouble.lesson })
      }
      for (const { card, wording } of due) {
        const problem = problems.get(card.slug) ?? new CardProblem(card)
        problems.set(card.slug, problem)
        if (!problem.showsIn(first.tool)) continue
        const lessons = read.filter(({ words }) => problem.isIn(words)).map(({ lesson }) => lesson)
        rows.push({
          slug: card.slug,
          use,
          at: first.at,
          basis: wording + ids,
          problems: JSON.stringify(lessons),
        })
      }
    })
  }
  return { rows, isDone: true }
}

/** `deadline` is a time of `performance.now()`. The next call goes on from there. */
export async function countProblems(ctx: Context, deadline: number, only?: Set<string>): Promise<void> {
  if (!ctx.db.get('SELECT 1 FROM sm_read_loads')) return
  countUses(ctx)
  const uids = only ?? ctx.db.all<{ uid: string }>(WITH_CARDS).map(({ uid }) => uid)
  const references = referencesTo(ctx.db, [...uids])
  let checked = 0
  // A few are checked even if the time is up, so that each call gets further.
  const hasTime = (): boolean => checked++ < LEAST_USES || performance.now() < deadline
  for (const [uid, ways] of Map.groupBy(references, (reference) => reference.uid)) {
    const skill = skillByUid(ctx, uid)
    const active = skill && !skill.missing ? readCards(skill).filter(({ retired }) => !retired) : []
    if (!skill || active.length === 0) continue
    const own = ways.flatMap(({ id }) => ctx.db.all<LoadGroup>(LOAD_GROUP, id))
    if (own.length === 0) continue
    const uses = shortHash(own.map(({ serials, state }) => serials + state).join())
    const cards = active
      .map((card) => ({ card, ...dateCard(ctx, skill, card) }))
      .filter(({ counted }) => counted !== uses)
    if (cards.length === 0) continue
    const serials = own.flatMap((group) => JSON.parse(group.serials) as number[])
    const loads = ctx.db.all<ReadLoad>(READ_LOADS, JSON.stringify(serials))
    const { rows, isDone } = await checkUses(ctx, skill, cards, loads, hasTime)
    ctx.db.write(() => {
      if (!readSettings(ctx).readPrompts) return
      for (const { slug, use, at, basis, problems } of rows)
        ctx.db.run(KEEP_USE, skill.uid, slug, use, at, basis, problems)
      for (const { card, wording } of cards)
        ctx.db.run(MARK_COUNTED, isDone ? uses : null, skill.uid, card.slug, wording)
    })
    if (!isDone) return
  }
}

export const forgetCounts = ({ db }: Context): void =>
  db.write(() => db.exec('DELETE FROM sm_card_uses; UPDATE sm_card_dates SET counted = NULL'))
