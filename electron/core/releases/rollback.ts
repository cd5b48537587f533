import type { ParsedInput } from '#shared/commands/index.ts'
import { message } from '#shared/messages.ts'
import { decodeText } from '../disk/text.ts'
import type { ManifestEntry } from '../disk/tree.ts'
import { changedEntries } from '../history/diff.ts'
import { manifestAt } from '../history/iterations.ts'
import { restoreFolder } from '../history/rollback.ts'
import { refreshSkill } from '../library/reading.ts'
import { requireManaged } from '../library/skills.ts'
import { currentTree } from '../merge/write-tree.ts'
import type { Draft } from '../operations/draft.ts'
import { servingCanary } from '../runnable/health/canary.ts'
import type { SkillRow } from '../storage/rows.ts'
import { endCanary, stopServing } from '../trials/canary-end.ts'
import { updateCardIndex } from '../zones/card-index.ts'
import { CARD_INDEX_PATH, cardAt } from '../zones/card-paths.ts'
import { listReleases } from './release.ts'
import { releaseTagged } from './versions.ts'

/** A card is the same card whether it is retired or not. */
const lessonKey = ({ path }: ManifestEntry): string | undefined =>
  path === CARD_INDEX_PATH ? path : cardAt(path)?.slug

/** The cards that have been added, edited or retired since the release. */
const learnedSince = (released: ManifestEntry[], current: ManifestEntry[]): string[] =>
  changedEntries(released, current).flatMap(({ after }) => (after && cardAt(after.path)?.slug) ?? [])

function restoreAroundCards(
  draft: Draft,
  skill: SkillRow,
  released: ManifestEntry[],
  now: ManifestEntry[],
): void {
  const kept = now.filter(lessonKey)
  const keys = new Set(kept.map(lessonKey))
  const restored = released.filter((entry) => !keys.has(lessonKey(entry)))
  restoreFolder(draft, skill, [...restored, ...kept])

  const cardsBack = restored.flatMap((entry) =>
    cardAt(entry.path) && 'hash' in entry && entry.kept
      ? [[entry.path, decodeText(draft.ctx.snapshots.get(entry.hash))] as const]
      : [],
  )
  if (cardsBack.length > 0) updateCardIndex(draft, skill, new Map(cardsBack))
}

/** What went wrong is usually the method. What was learned meanwhile still holds, so cards stay unless `exact`. */
export async function planRollbackToRelease(
  draft: Draft,
  input: ParsedInput<'releases.rollback'>,
): Promise<void> {
  const { ctx } = draft
  const skill = await refreshSkill(ctx, requireManaged(ctx, input.id))
  const { tag, iteration } = releaseTagged(listReleases(ctx, skill), skill.id, input.tag)
  draft.summary = message('op.rollbackToRelease', { skill: skill.id, tag })

  const canary = servingCanary(ctx, skill)
  if (canary?.state === 'running') endCanary(draft, canary, 'withdrawn')
  if (canary) {
    stopServing(draft, canary)
    draft.notice('canary.servesLive', { skill: skill.id })
  }

  const [released, current] = [manifestAt(ctx, skill, iteration), currentTree(ctx, skill)]
  const learned = learnedSince(released, current)
  // Where the release has a link or a file of that name, there is no folder for the cards to stay in.
  const exact = input.exact || released.some(({ path }) => path === 'references')
  const cards = { tag, count: learned.length, cards: learned.join(', ') }
  if (learned.length > 0) {
    if (exact) draft.consent('release.cardsGoBack', cards)
    else draft.notice('release.cardsKept', cards)
  }
  if (exact || learned.length === 0) restoreFolder(draft, skill, released)
  else restoreAroundCards(draft, skill, released, current)
}
