// Checks each use of a skill against its cards while the transcript is there, and keeps the answer for when it is gone.
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { fileAt } from '#core/foundation/transcripts/transcript-files.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { readCards } from '#core/services/cards/card-index.ts'
import { Attribution } from '#core/services/usage/attribution.ts'
import type { EventRow } from '#core/services/usage/events.ts'
import { orSkip } from '#core/services/usage/ingest.ts'
import type { TroubleRow } from '#core/services/usage/troubles.ts'
import { dateCard, shortHash } from './card-dates.ts'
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
  SELECT sm_events.*, seen.path AS file FROM sm_read_loads seen JOIN sm_events USING (tool, id)
  WHERE status <> 'failed' ORDER BY at DESC`
const TROUBLES = 'SELECT * FROM sm_troubles WHERE tool = ? AND load = ? ORDER BY id'
const WITH_CARDS =
  "SELECT uid FROM sm_skills WHERE NOT missing AND (card_count > 0 OR kind IN ('found', 'plugin'))"

async function checkUses(ctx: Context, skill: SkillRow, loads: ReadLoad[], hasTime: () => boolean) {
  const cards = readCards(skill)
    .filter(({ retired }) => !retired)
    .map((card) => ({ card, wording: dateCard(ctx, skill, card) }))
  if (cards.length === 0) return []
  const stored = ctx.db.all<CardUseRow>('SELECT * FROM sm_card_uses WHERE skill_uid = ?', skill.uid)
  const bases = new Map(stored.map(({ slug, use, basis }) => [`${use} ${slug}`, basis]))
  const problems = new Map<string, CardProblem>()
  const rows: CardUseRow[] = []

  for (const [use, own] of Map.groupBy(loads, ({ tool, turn }) => `${tool} ${turn}`)) {
    const troubles = own.flatMap(({ tool, id }) => ctx.db.all<TroubleRow>(TROUBLES, tool, id))
    const ids = troubles.length > 0 ? shortHash(troubles.map(({ id, lesson }) => id + lesson).join()) : ''
    const due = cards.filter(({ card, wording }) => bases.get(`${use} ${card.slug}`) !== wording + ids)
    const first = own.at(-1)
    // Without its transcript, only a use that had no trouble could be told, and counting those alone would flatter the past.
    if (!first || due.length === 0 || !fileAt(first.file)) continue
    if (!hasTime()) break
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
  return rows
}

/** `deadline` is a time of `performance.now()`. The next call goes on from there. */
export async function countProblems(ctx: Context, deadline: number, only?: Set<string>): Promise<void> {
  const wanted = new Set(
    ctx.db.all<{ uid: string }>(WITH_CARDS).flatMap(({ uid }) => (only?.has(uid) === false ? [] : uid)),
  )
  const loads = wanted.size > 0 ? ctx.db.all<ReadLoad>(READ_LOADS) : []
  if (loads.length === 0) return
  const attribution = new Attribution(ctx)
  let checked = 0
  // A few are checked even if the time is up, so that each call gets further.
  const hasTime = (): boolean => checked++ < LEAST_USES || performance.now() < deadline
  for (const [uid, own] of Map.groupBy(loads, (load) => attribution.skillOf(load))) {
    const skill = uid !== undefined && wanted.has(uid) && skillByUid(ctx, uid)
    const rows = skill ? await checkUses(ctx, skill, own, hasTime) : []
    if (!skill || rows.length === 0) continue
    ctx.db.write(() => {
      if (!readSettings(ctx).readPrompts) return
      const sql = 'INSERT OR REPLACE INTO sm_card_uses VALUES (?, ?, ?, ?, ?, ?)'
      for (const { slug, use, at, basis, problems } of rows)
        ctx.db.run(sql, skill.uid, slug, use, at, basis, problems)
    })
  }
}

export const forgetCounts = ({ db }: Context): unknown => db.run('DELETE FROM sm_card_uses')
