import type { ParsedInput } from '#shared/commands/index.ts'
import type { ReviewItem } from '#shared/model/app.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { diffOfBytes } from '#core/foundation/trees/diff.ts'
import { lastWholeIteration } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { protectionOf } from '#core/kernel/skills/skills.ts'
import { countHeld, listHeld } from '#core/services/risks/hold.ts'
import { keptEntry, keptEntryText } from '#core/features/editing/immutable.ts'
import { countLostCards, listLostCards } from '#core/features/editing/lost-cards.ts'
import { withPointer } from '#core/features/editing/pointer.ts'
import {
  planAccept,
  planReject,
  showChange,
  type PendingChange,
} from '#core/features/pending/pending-change.ts'
import { openProposals } from '#core/features/review/proposals.ts'
import { waitingUpdates } from '#core/features/sources/waiting.ts'
import { deletedPresets, syncedChanges } from '#core/features/sync/incoming.ts'
import { judgedCanaries, listJudgedCanaries } from '#core/features/trials/canary-report.ts'

/** At most one item for each skill: a missing folder first, then an outside edit, then the line that points to its cards. */
const WAITING = `FROM sm_skills WHERE kind IN ('library', 'linked') AND (
  missing OR (NOT mutable AND entry_hash != approved_hash) OR (card_count > 0 AND NOT points_to_cards AND NOT pointer_dismissed))`

function itemFor(ctx: Context, skill: SkillRow): ReviewItem {
  if (skill.missing)
    return { kind: 'missing', skill: skill.id, path: skill.path, iteration: lastWholeIteration(ctx, skill) }
  if (protectionOf(skill) === 'changed') {
    const [approved, current] = [keptEntry(ctx, skill.approved_hash), keptEntry(ctx, skill.entry_hash)]
    return { kind: 'changed', skill: skill.id, diff: diffOfBytes(skill.entry_file, approved, current) }
  }
  const before = keptEntryText(ctx, skill) || null
  const after = before && withPointer(before)
  return {
    kind: 'pointer',
    skill: skill.id,
    diff: { path: skill.entry_file, status: 'changed', before, after },
  }
}

interface Section {
  count: (ctx: Context) => number
  /** It may leave out the items of other skills than `id`. */
  list: (ctx: Context, id: string | null) => ReviewItem[]
}

const pending = (changes: (ctx: Context) => PendingChange[]): Section => ({
  count: (ctx) => changes(ctx).length,
  list: (ctx) => changes(ctx).map((change) => showChange(ctx, change)),
})

const SECTIONS: Section[] = [
  { count: countHeld, list: listHeld },
  pending(waitingUpdates),
  pending(syncedChanges),
  { count: (ctx) => judgedCanaries(ctx).length, list: listJudgedCanaries },
  pending(openProposals),
  { count: countLostCards, list: listLostCards },
  {
    count: (ctx) => ctx.db.get<{ count: number }>(`SELECT count(*) AS count ${WAITING}`)?.count ?? 0,
    list: (ctx, id) =>
      ctx.db
        .all<SkillRow>(`SELECT * ${WAITING} AND id = coalesce(?, id) ORDER BY id`, id)
        .map((skill) => itemFor(ctx, skill)),
  },
  // Last, so that `approve NAME` takes a skill of that name first.
  pending(deletedPresets),
]

export const countReview = (ctx: Context): number => SECTIONS.reduce((sum, { count }) => sum + count(ctx), 0)

export const listReview = (ctx: Context, { id }: ParsedInput<'review.list'>): ReviewItem[] =>
  SECTIONS.flatMap(({ list }) => list(ctx, id ?? null)).filter(({ skill }) => skill === (id ?? skill))

const findIncoming = (ctx: Context, key: string): PendingChange | undefined =>
  [waitingUpdates, syncedChanges, deletedPresets]
    .flatMap((list) => list(ctx))
    .find((each) => each.key === key)

export const planAcceptIncoming = (draft: Draft, input: ParsedInput<'incoming.accept'>): Promise<void> =>
  planAccept(draft, () => findIncoming(draft.ctx, input.key), input)

export const planRejectIncoming = (draft: Draft, input: ParsedInput<'incoming.reject'>): Promise<void> =>
  planReject(draft, () => findIncoming(draft.ctx, input.key))
