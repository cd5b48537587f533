// Whether a card helps, by how often its problem came up before it and since.
import type { CardProof, ListedCard, ProblemCount } from '#shared/model/lessons.ts'
import type { Card } from '#shared/model/skill.ts'
import { chanceOfErrors, type Count } from '#core/foundation/base/statistics.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import type { ProposalRow } from '#core/foundation/db/rows.ts'
import { deliveryTimes } from '#core/services/cards/deliveries.ts'
import { turnedDown } from '#core/services/usage/troubles.ts'
import { lessonOf } from '#core/features/lessons/lesson-proposal.ts'
import { storedDates } from './card-dates.ts'
import type { CardUseRow } from './count-problems.ts'

const LEAST = { uses: 5, problems: 3, deliveries: 3 }
const SIGNIFICANT = 0.05
/** A rate that is at least this share of the earlier one is about the same. */
const ABOUT_THE_SAME = 0.75

const asCount = ({ uses, problems }: ProblemCount): Count => ({ calls: uses, errors: problems })

function verdictOf(before: ProblemCount, since: ProblemCount, delivered: number): CardProof['verdict'] {
  if (since.uses < LEAST.uses) return 'too-few'
  const hasPast = before.uses >= LEAST.uses
  if (hasPast && chanceOfErrors(asCount(before), asCount(since)) <= SIGNIFICANT) return 'helping'
  // With too little to go by, the past is taken at its worst, which favours the card.
  const earlierRate = hasPast ? before.problems / before.uses : 1
  const goesOn =
    since.problems >= LEAST.problems && since.problems / since.uses >= ABOUT_THE_SAME * earlierRate
  if (goesOn && delivered >= LEAST.deliveries) return 'not-helping'
  return hasPast ? 'unclear' : 'too-few'
}

function promotedAt(ctx: Context, uid: string, slug: string): number {
  const sql = "SELECT * FROM sm_proposals WHERE skill_uid = ? AND state = 'approved' ORDER BY id"
  const row = ctx.db.all<ProposalRow>(sql, uid).findLast((each) => lessonOf(each)?.card.slug === slug)
  if (!row) return 0
  // The iteration that an approval makes has the proposal's reason, unless the person gave another.
  const approval =
    'SELECT at FROM sm_iterations WHERE skill_uid = ? AND reason = ? AND at >= ? ORDER BY iteration'
  return (ctx.db.get<{ at: number }>(approval, uid, row.reason, row.at) ?? row).at
}

function proofOf(ctx: Context, uid: string, slug: string, deliveries: number[]): CardProof {
  const rows = ctx.db.all<CardUseRow>(
    'SELECT * FROM sm_card_uses WHERE skill_uid = ? AND slug = ?',
    uid,
    slug,
  )
  const dates = rows.length > 0 && storedDates(ctx, uid, slug)
  const none = { problems: 0, uses: 0 }
  if (!dates) return { before: none, since: none, sinceChange: null, verdict: 'too-few' }

  const dismissed = turnedDown(ctx)
  const hadProblem = ({ problems }: CardUseRow): boolean =>
    (JSON.parse(problems) as (string | null)[]).some((lesson) => lesson === null || !dismissed.has(lesson))
  const between = (from: number, to: number): ProblemCount => {
    const uses = rows.filter(({ at }) => at > from && at <= to)
    return { problems: uses.filter(hadProblem).length, uses: uses.length }
  }
  const [before, since] = [between(-Infinity, dates.written_at), between(dates.written_at, Infinity)]
  // A card that was reworded or promoted gets a fresh chance.
  const changedAt = Math.max(dates.written_at, dates.reworded_at ?? 0, promotedAt(ctx, uid, slug))
  const latest = between(changedAt, Infinity)
  const verdict = verdictOf(before, latest, deliveries.filter((at) => at >= changedAt).length)
  return { before, since, sinceChange: latest.uses < since.uses ? latest : null, verdict }
}

/** Makes a function that adds its counts to a card of this skill. */
export function proofFor(ctx: Context, uid: string): (card: Card) => ListedCard {
  const [times, { readPrompts }] = [deliveryTimes(ctx, uid), readSettings(ctx)]
  return (card) => {
    const deliveries = times.get(card.slug) ?? []
    const proof = readPrompts && !card.retired ? proofOf(ctx, uid, card.slug, deliveries) : null
    return { ...card, delivered: deliveries.length, proof }
  }
}
