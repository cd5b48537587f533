import type { ComparedSkill, Comparison } from '#shared/model/comparison.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readCards } from '#core/services/cards/card-index.ts'
import { showSkill } from '#core/features/library/show.ts'
import { withoutCardList } from '#core/features/merging/card-list.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { contentAfter, countOwnLines, diffsBetween } from './content.ts'
import { readPair, whyNotKept, whyNotMerged, type Side } from './pair.ts'

function describeSide(layout: Layout, side: Side, other: Side): ComparedSkill {
  const { ctx } = layout
  const { id, kind, path, description, lastUsed, usage, presets, places, tags, pinned, signals } = showSkill(
    ctx,
    side.skill,
  )
  const notMerged = whyNotMerged(layout, side, other)
  return {
    id,
    kind,
    path,
    description,
    lastUsed,
    usage,
    presets,
    places,
    tags,
    pinned,
    isUseMeasured: signals.usage.raw !== null,
    cards: readCards(side.skill).flatMap(({ slug, title, retired }) => (retired ? [] : { slug, title })),
    ownLines: countOwnLines(ctx.snapshots, side.tree, other.tree),
    whyNotKept: whyNotKept(layout, side, other),
    whyNotMerged: notMerged,
    conflicts: notMerged ? [] : contentAfter(ctx, side, other, {}).conflicts,
  }
}

export function compareSkills(ctx: Context, { ids }: { ids: [string, string] }): Comparison {
  const { snapshots } = ctx
  const layout = new Layout(ctx)
  const [a, b] = readPair(layout, ids)
  return {
    skills: [describeSide(layout, a, b), describeSide(layout, b, a)],
    diffs: diffsBetween(snapshots, withoutCardList(snapshots, a.tree), withoutCardList(snapshots, b.tree)),
  }
}
