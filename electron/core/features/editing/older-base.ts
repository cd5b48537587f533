// A file that is saved without saying which version it was edited from may be older than the live one.
import { posix } from 'node:path'
import { Refusal, type RefusalDetails } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { abridge } from '#core/foundation/disk/text.ts'
import {
  dateCommentOf,
  withDateComment,
  withoutDateComment,
  withoutStamp,
} from '#core/foundation/skill-text/dating.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { carryOver } from '#core/foundation/skill-text/merge.ts'
import { listIterations, survivingAt } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { snapshotText } from '#core/features/merging/card-list.ts'
import { entryFileIn } from '../../foundation/trees/entry.ts'

/** One change to the file in its history. */
interface Step {
  before: string
  after: string
  author: string
  /** The user saved this text here, so they know of it. */
  isOwn: boolean
  /** It was merged with another change, which the user's draft never got. */
  isMerged?: boolean
}

export interface OlderBase {
  /** The edit carried over to the live text. */
  merge: RefusalDetails & { kind: 'merge' }
  /** The text takes changes back, and has no edit of its own. */
  isPlainRevert: boolean
  isOwn: boolean
  /** Who made the changes that the text lacks, and what they wrote. */
  named: { authors: string; lines: string }
}

const MAX_ITERATIONS = 200
const SHOWN_CHARACTERS = 120
/** Headings, code fences and rules, which two people may well add independently. */
const SCAFFOLDING = /^(?:#|```|~~~|[^\p{L}\p{N}]+$)/u
const MERGES = new Set(['op.reviseMerged', 'op.saveFileMerged'])
const SAVES = new Set(['op.revise', 'op.saveFile', ...MERGES])

/** The text without the dates that we add, which are not part of anyone's edit. */
const undated = (text: string): string =>
  `${withoutDateComment(text).split('\n').map(withoutStamp).join('\n').trimEnd()}\n`

const linesOf = (text: string): Set<string> =>
  new Set(
    undated(text)
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean),
  )

const wordsOf = (lines: Iterable<string>): Set<string> =>
  new Set([...lines].join(' ').match(/\p{sc=Han}|[\p{L}\p{N}]+/gu))

const stampsOf = (text: string): string[] =>
  text
    .split('\n')
    .flatMap((line) => (line === withoutStamp(line) ? [] : (/\d{4}-\d\d-\d\d(?=\D*$)/.exec(line)?.[0] ?? [])))

function changeIn({ before, after }: Pick<Step, 'before' | 'after'>) {
  const [was, is] = [linesOf(before), linesOf(after)]
  return { added: is.difference(was), removed: was.difference(is) }
}

/** True if `text` contains part of the step, which shows that its author had seen the step. */
export function hasSeen(text: string, step: Omit<Step, 'author'>): boolean {
  const lines = linesOf(text)
  const { added, removed } = changeIn(step)
  if (added.size === 0 ? lines.isDisjointFrom(removed) : added.isSubsetOf(lines)) return true
  // The user is rewording their own earlier rewording.
  if (step.isOwn && added.size <= removed.size && lines.isDisjointFrom(removed)) return true
  if ([...added.intersection(lines)].some((line) => !SCAFFOLDING.test(line))) return true

  const [old, made, own] = [step.before, step.after, text].map(dateCommentOf)
  const oldStamps = stampsOf(step.before)
  const newStamps = stampsOf(step.after).filter((day) => !oldStamps.includes(day))
  if ((made !== old && own === made) || stampsOf(text).some((day) => newStamps.includes(day))) return true
  // A copy of the result would have its dates. Only the user's own draft can lack them.
  if (!step.isOwn && (made !== old || newStamps.length > 0)) return false

  const brought = wordsOf(added.values().filter((line) => !SCAFFOLDING.test(line))).difference(
    wordsOf(removed),
  )
  const written = wordsOf(lines.difference(linesOf(step.before)))
  return brought.intersection(written).size * 2 > brought.size
}

const hasDatesOf = (text: string, version: string): boolean =>
  dateCommentOf(text) === dateCommentOf(version) &&
  (stampsOf(version).length === 0 || stampsOf(text).length > 0)

/** Newest first. */
function* stepsOf(ctx: Context, skill: SkillRow, path: string): Generator<Step> {
  const textAt = (iteration: number): string | null => {
    const tree = survivingAt(ctx, skill, iteration)
    const entry = path === skill.entry_file ? entryFileIn(tree) : tree.find((each) => each.path === path)
    return snapshotText(ctx.snapshots, entry)
  }
  const iterations = listIterations(ctx, skill.uid).slice(-MAX_ITERATIONS).reverse()
  let after = textAt(iterations[0]?.iteration ?? 0)
  for (const [index, { author, summary }] of iterations.entries()) {
    const before = textAt(iterations[index + 1]?.iteration ?? 0)
    if (before !== null && after !== null && before !== after)
      yield {
        before,
        after,
        author,
        isOwn: author === ctx.author && SAVES.has(summary.code),
        isMerged: MERGES.has(summary.code),
      }
    after = before
  }
}

/** The changes that the live file has and `text` lacks, newest first, each with the lines that would be lost. */
function missedSteps(steps: Iterable<Step>, current: string, text: string): (Step & { lost: string[] })[] {
  const [live, lines] = [linesOf(current), linesOf(text)]
  const missed = []
  let isDraft = false
  for (const step of steps) {
    const { added, removed } = changeIn(step)
    if (added.size + removed.size === 0) {
      // Approving an outside edit only dates it.
      if (hasDatesOf(text, step.after) && !hasDatesOf(text, step.before)) break
      continue
    }
    if (hasSeen(text, step)) {
      if (!step.isMerged && hasDatesOf(text, step.after)) break
      // A draft that is saved again and again has its own changes, and may still lack those that came between.
      isDraft = true
      continue
    }
    const lost = [...added.intersection(live), ...removed.intersection(lines).difference(live)]
    if (lost.length > 0 && !(isDraft && step.isOwn)) missed.push({ ...step, lost })
  }
  return missed
}

/** The live text without these changes, newest first. `undefined` if later changes build on them. */
function withoutSteps(current: string, steps: Step[]): string | undefined {
  let text = undated(current)
  for (const { before, after } of steps) {
    const { merged, clean } = carryOver(undated(after), text, undated(before))
    if (!clean) return undefined
    text = merged
  }
  return text
}

/** Puts the dates back on the lines that the live text also has. */
function datedLike(current: string, text: string): string {
  const dated = new Map(current.split('\n').map((line) => [withoutStamp(line), line]))
  const lines = text.split('\n').map((line) => dated.get(line) ?? line)
  return withDateComment(lines.join('\n'), dateCommentOf(current))
}

/** Looks in the history for an older version that `edited` was made from. `path` is relative to the skill. */
export function findOlderBase(
  ctx: Context,
  skill: SkillRow,
  path: string,
  live: string,
  edited: string,
): OlderBase | undefined {
  const [current, text] = [withLineFeeds(live), withLineFeeds(edited)]
  if (undated(text) === undated(current)) return undefined
  const missed = missedSteps(stepsOf(ctx, skill, posix.normalize(path)), current, text)
  const base = missed.at(-1)?.before
  // A text that has little in common with that version was written afresh.
  if (!base || linesOf(base).intersection(linesOf(text)).size * 2 < linesOf(base).size) return undefined

  // A draft has its own earlier edits, which must not clash with themselves.
  const known = withoutSteps(current, missed) ?? undated(base)
  const { merged, clean } = carryOver(known, undated(current), undated(text))
  if (clean && merged === undated(text)) return undefined
  const touched = new Set(missed.map(changeIn).flatMap(({ added, removed }) => [...added, ...removed]))
  return {
    merge: { kind: 'merge', current: live, merged: datedLike(current, merged), clean },
    isPlainRevert: linesOf(text).symmetricDifference(linesOf(current)).isSubsetOf(touched),
    isOwn: missed.every(({ isOwn }) => isOwn),
    named: {
      authors: [...new Set(missed.map(({ author }) => author))].join(', '),
      lines: abridge(missed.flatMap(({ lost }) => lost).join(' / '), SHOWN_CHARACTERS),
    },
  }
}

/**
 * Refuses a save that would undo a later change as a side effect, and offers the merge. Where undoing it is
 * all that the text does, or it rewrites the user's own change, that is plainly meant.
 */
export function guardLaterChanges(draft: Draft, file: string, older: OlderBase | undefined): void {
  if (!older) return
  const { merge, isPlainRevert, isOwn, named } = older
  if (isOwn && isPlainRevert) return
  if (isPlainRevert || (isOwn && !merge.clean))
    draft.consent('consent.undoesChange', { path: file, ...named })
  else throw new Refusal('error.editedFromOlder', { path: file, ...named }, merge)
}
