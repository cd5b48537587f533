// What the files of the skill that is kept will be.
import { diffLines } from 'diff'
import type { FileDiff } from '#shared/model/plan.ts'
import type { FileConflict, Settlement } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Snapshots } from '#core/foundation/db/snapshots.ts'
import { CARD_INDEX_NAME, cardAt, cardPath, isCardPath } from '#core/foundation/skill-text/card-paths.ts'
import { withoutDateComment } from '#core/foundation/skill-text/dating.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { readFrontMatter } from '#core/foundation/skill-text/front-matter.ts'
import { encodeLike, withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { mergeText } from '#core/foundation/skill-text/merge.ts'
import { firstFree } from '#core/foundation/skill-text/names.ts'
import { changedEntries, diffOfEntries } from '#core/foundation/trees/diff.ts'
import { hashOnceWritten, mergeTrees } from '#core/foundation/trees/merge.ts'
import { identityOf, keptBytes, type Tree } from '#core/foundation/trees/tree.ts'
import { survivingAt } from '#core/kernel/history/iterations.ts'
import { splitOffPointer } from '#core/kernel/reading/content.ts'
import { protectionOf } from '#core/kernel/skills/skills.ts'
import { withPointer } from '#core/features/editing/pointer.ts'
import { snapshotText, textEntry, withCardList, withoutCardList } from '#core/features/merging/card-list.ts'
import type { Side } from './pair.ts'
import { entryFileIn } from '../../foundation/trees/entry.ts'

/** Texts that differ in more lines than this count as having nothing in common. */
const MAX_DIFFERING_LINES = 2000

const cardsIn = (tree: Tree): Tree => tree.filter(({ path }) => cardAt(path))

export const withoutCards = (snapshots: Snapshots, tree: Tree): Tree =>
  withoutCardList(snapshots, tree).filter(({ path }) => !cardAt(path))

export const diffsBetween = (snapshots: Snapshots, from: Tree, to: Tree): FileDiff[] =>
  changedEntries(from, to).map((change) => diffOfEntries(snapshots, change))

/** The lines that a file had and no longer has anywhere, apart from those that we write. */
export function linesLost({ before, after }: FileDiff): string[] {
  const linesOf = (text: string | null): string[] =>
    splitOffPointer(withoutDateComment(withLineFeeds(text ?? ''))).text.split('\n')
  const left = new Set(linesOf(after))
  return linesOf(before).filter((line) => line.trim() && !left.has(line))
}

/** How many lines `tree` has that `other` lacks, cards aside. */
export const countOwnLines = (snapshots: Snapshots, tree: Tree, other: Tree): number =>
  diffsBetween(snapshots, withoutCards(snapshots, tree), withoutCards(snapshots, other)).flatMap(linesLost)
    .length

/** The latest version that both skills once had, if the history knows one. */
function sharedVersion(ctx: Context, sides: Side[]): Tree | undefined {
  const histories = sides.map(({ skill, tree }) => ({
    skill,
    now: hashOnceWritten(tree),
    versions: ctx.db.all<{ iteration: number; tree_hash: string }>(
      'SELECT iteration, tree_hash FROM sm_iterations WHERE skill_uid = ? ORDER BY iteration DESC',
      skill.uid,
    ),
  }))
  const isShared = (hash: string): boolean =>
    histories.every(
      ({ now, versions }) => now === hash || versions.some(({ tree_hash }) => tree_hash === hash),
    )
  for (const { skill, versions } of histories) {
    const shared = versions.find(({ tree_hash }) => isShared(tree_hash))
    if (shared) return survivingAt(ctx, skill, shared.iteration)
  }
  return undefined
}

/**
 * Stands in for a shared version: the lines that both have. A line that only one has then counts as added, and is kept.
 * Where the two have different lines in the same place, a person chooses.
 */
function sharedLines(snapshots: Snapshots, kept: Tree, dropped: Tree): Tree {
  return changedEntries(kept, dropped).flatMap(({ path, before, after }) => {
    const [mine, theirs] = [snapshotText(snapshots, before), snapshotText(snapshots, after)]
    if (mine === null || theirs === null) return []
    // A last line is the same line with or without its line feed.
    const ended = (text: string): string => text.replace(/([^\n])$/, '$1\n')
    const parts = diffLines(ended(mine), ended(theirs), { maxEditLength: MAX_DIFFERING_LINES }) ?? []
    const base = parts.flatMap(({ added, removed, value }) => (added || removed ? [] : value)).join('')
    const { merged, clean } = mergeText({ base, mine, theirs })
    // A field that both have, in different places, would come twice.
    const faults = (text: string): number => readFrontMatter(text).findings.length
    const breaksFields = clean && isEntryName(path) && faults(merged) > Math.max(faults(mine), faults(theirs))
    return breaksFields || !base ? [] : textEntry(snapshots, path, base)
  })
}

const NAME_FIELD = /^(\s*---.*\n(?:(?!---).*\n)*?)(name:.*)/

/** `tree` with the `name` field of `model`. The skill that is kept keeps its name, so that is never a conflict. */
export function namedLike(snapshots: Snapshots, model: Tree, tree: Tree): Tree {
  const modelText = snapshotText(
    snapshots,
    model.find(({ path }) => isEntryName(path)),
  )
  const field = NAME_FIELD.exec(modelText ?? '')?.[2]
  return tree.map((entry) => {
    const text = isEntryName(entry.path) ? snapshotText(snapshots, entry) : null
    const renamed = field && text?.replace(NAME_FIELD, (_, above: string) => above + field)
    return renamed && renamed !== text ? textEntry(snapshots, entry.path, renamed) : entry
  })
}

/** The cards of both. One that they share comes once, and another card of the same name gets a new one. */
function allCards(kept: Tree, dropped: Tree): { cards: Tree; slugs: Map<string, string> } {
  const cards = cardsIn(kept)
  const slugs = new Map<string, string>()
  const isTaken = (slug: string): boolean => cards.some(({ path }) => cardAt(path)?.slug === slug)
  for (const entry of dropped) {
    const card = cardAt(entry.path)
    if (!card) continue
    const twin = cards.find((each) => identityOf(each) === identityOf(entry))
    const slug = cardAt(twin?.path ?? '')?.slug ?? firstFree(card.slug, isTaken)
    slugs.set(card.slug, slug)
    if (!twin) cards.push({ ...entry, path: cardPath(slug, card.retired) })
  }
  return { cards, slugs }
}

export interface Content {
  tree: Tree
  conflicts: FileConflict[]
  /** What each card of the dropped skill is called now. */
  slugs: Map<string, string>
}

/** The kept skill with the cards of both. Given `settlements`, even none, the other files are merged too. */
export function contentAfter(
  ctx: Context,
  kept: Side,
  dropped: Side,
  settlements?: Record<string, Settlement>,
): Content {
  const { snapshots } = ctx
  const mine = withoutCards(snapshots, kept.tree)
  const merge = (): ReturnType<typeof mergeTrees> => {
    const comparable = (tree: Tree): Tree => namedLike(snapshots, mine, withoutCards(snapshots, tree))
    const theirs = comparable(dropped.tree)
    const shared = sharedVersion(ctx, [kept, dropped])
    const base = shared ? comparable(shared) : sharedLines(snapshots, mine, theirs)
    return mergeTrees(snapshots, { base, mine, theirs }, settlements)
  }
  const { merged, conflicts } = settlements ? merge() : { merged: mine, conflicts: [] }
  // Where `references` is a link or a file, there is no folder for more cards.
  const hasRoom = !merged.some(({ path }) => path === 'references' || path === 'references/retired')
  const { cards, slugs } = allCards(kept.tree, hasRoom ? dropped.tree : [])
  return { tree: withCardList(snapshots, [...merged, ...cards], kept.tree), conflicts, slugs }
}

/** Agents find cards through one line in SKILL.md, so cards that come from the other skill bring that line along. */
export function pointingToCards({ snapshots }: Context, kept: Side, content: Content): Content {
  const liveCards = (tree: Tree): number => tree.filter(({ path }) => isCardPath(path)).length
  const isWanted = !kept.skill.pointer_dismissed && protectionOf(kept.skill) !== 'changed'
  if (!isWanted || liveCards(content.tree) <= liveCards(kept.tree)) return content
  const entry = entryFileIn(content.tree)
  const text = snapshotText(snapshots, entry)
  if (!entry || !text || text.includes(CARD_INDEX_NAME)) return content
  const hash = snapshots.put(Buffer.from(encodeLike(keptBytes(snapshots, entry), withPointer(text))))
  return { ...content, tree: content.tree.map((each) => (each === entry ? { ...each, hash } : each)) }
}
