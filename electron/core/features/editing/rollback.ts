import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { findPrinciples, MAX_PRINCIPLES } from '#shared/principles.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { CARD_INDEX_PATH, cardAt } from '#core/foundation/skill-text/card-paths.ts'
import { changedEntries, type EntryChange } from '#core/foundation/trees/diff.ts'
import { keptBytes, type ManifestEntry, type Tree } from '#core/foundation/trees/tree.ts'
import { listIterations, manifestAt, survivingAt, RECEIVED } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import { approveEntry } from '#core/kernel/records/skill-rows.ts'
import { requireManaged } from '#core/kernel/skills/skills.ts'
import { updateCardIndex } from '#core/services/cards/card-index.ts'
import { askAboutRisks } from '#core/services/risks/hold.ts'
import { changesEntry, currentTree, writeTree } from '#core/features/merging/write-tree.ts'
import { withLocalNames } from '#core/features/naming/local-names.ts'
import { entryFileIn } from '../../foundation/trees/entry.ts'

function principlesIn(ctx: Context, entry: ManifestEntry | undefined): number {
  const bytes = keptBytes(ctx.snapshots, entry)
  return bytes ? findPrinciples(decodeText(bytes)).length : 0
}

/** Restores the folder. Files that snapshots skip are left alone, and the result is a new iteration. */
function restoreFolder(draft: Draft, skill: SkillRow, current: Tree, wanted: Tree): EntryChange[] {
  const { ctx } = draft
  const entry = entryFileIn(wanted)
  const changes = writeTree(draft, skill, current, wanted)
  if (skill.kind === 'linked' && changes.length > 0)
    draft.consent('consent.rollbackInPlace', { path: skill.path })
  const restored = changes.flatMap(({ after }) => after ?? [])
  askAboutRisks(draft, skill, restored)
  if (!changesEntry(changes, wanted)) return changes
  if (!skill.mutable) draft.consent('consent.revise', { skill: skill.id })
  // An outside edit that was refused for its principles comes back flagged, as it was.
  const allowed = Math.max(MAX_PRINCIPLES, principlesIn(ctx, entryFileIn(survivingAt(ctx, skill, 1))))
  if (principlesIn(ctx, entry) > allowed) draft.notice('error.reviewFirst', { skill: skill.id })
  else approveEntry(draft, skill, entry && 'hash' in entry ? entry.hash : null)
  return changes
}

/** A card is the same card whether it is retired or not. */
const lessonKey = ({ path }: ManifestEntry): string | undefined =>
  path === CARD_INDEX_PATH ? path : cardAt(path)?.slug

/** The cards that have been added, edited or retired since. */
const learnedSince = (earlier: Tree, current: Tree): string[] =>
  changedEntries(earlier, current).flatMap(({ after }) => (after && cardAt(after.path)?.slug) ?? [])

function restoreAroundCards(draft: Draft, skill: SkillRow, earlier: Tree, now: Tree): EntryChange[] {
  const kept = now.filter(lessonKey)
  const keys = new Set(kept.map(lessonKey))
  const restored = earlier.filter((entry) => !keys.has(lessonKey(entry)))
  const changes = restoreFolder(draft, skill, now, [...restored, ...kept])

  const cardsBack = restored.flatMap((entry) =>
    cardAt(entry.path) && 'hash' in entry && entry.kept
      ? [[entry.path, decodeText(draft.ctx.snapshots.get(entry.hash))] as const]
      : [],
  )
  if (cardsBack.length > 0) updateCardIndex(draft, skill, new Map(cardsBack))
  return changes
}

/** Asks before undoing a teammate's changes, because the next sync would undo them for everyone. */
function askAboutOthersWork(draft: Draft, skill: SkillRow, since: number, changes: EntryChange[]): void {
  const { ctx } = draft
  const undone = new Set(
    changes.flatMap(({ path, before }) => (before && path !== CARD_INDEX_PATH ? path : [])),
  )
  const theirs = listIterations(ctx, skill.uid)
    .filter(({ iteration, summary }) => iteration > since && RECEIVED.has(summary.code))
    .flatMap(({ iteration, author }) =>
      changedEntries(survivingAt(ctx, skill, iteration - 1), survivingAt(ctx, skill, iteration))
        .filter(({ path }) => undone.has(path))
        .map(({ path }) => ({ path, author })),
    )
  const listed = (field: 'path' | 'author'): string =>
    [...new Set(theirs.map((each) => each[field]))].join(', ')
  if (theirs.length > 0)
    draft.consent('rollback.othersWork', { authors: listed('author'), files: listed('path') })
}

interface RollbackTarget {
  iteration: number
  tag?: string
  exact?: boolean | undefined
  /** The files to restore in place of the iteration's, given those that are there now. */
  files?: ((current: Tree) => Tree) | undefined
}

/** Cards stay unless `exact` is set, because the lessons are still true after a rollback. */
export function rollBack(draft: Draft, skill: SkillRow, target: RollbackTarget): void {
  const { iteration, tag = `iteration-${iteration}`, exact } = target
  const { ctx } = draft
  const current = currentTree(ctx, skill)
  const version = target.files?.(current) ?? manifestAt(ctx, skill, iteration)
  const [earlier] = withLocalNames(ctx, skill, current, [version])
  if (!entryFileIn(earlier)) throw new Refusal('error.iterationHasNoEntry', { skill: skill.id, iteration })
  const learned = learnedSince(earlier, current)
  // Where the earlier version has a link or a file of that name, there is no folder for the cards to stay in.
  const keepsCards = learned.length > 0 && !exact && !earlier.some(({ path }) => path === 'references')
  const cards = { tag, count: learned.length, cards: learned.join(', ') }
  if (keepsCards) draft.notice('release.cardsKept', cards)
  else if (learned.length > 0) draft.consent('release.cardsGoBack', cards)
  const changes = keepsCards
    ? restoreAroundCards(draft, skill, earlier, current)
    : restoreFolder(draft, skill, current, earlier)
  askAboutOthersWork(draft, skill, iteration, changes)
}

export async function planRollback(draft: Draft, input: ParsedInput<'history.rollback'>): Promise<void> {
  const skill = await refreshSkill(draft.ctx, requireManaged(draft.ctx, input.id))
  draft.summary = message('op.rollback', { skill: skill.id, iteration: input.iteration })
  rollBack(draft, skill, input)
}
