import { countOverlaps } from '#shared/conflict-markers.ts'
import { Refusal } from '#shared/errors.ts'
import { withHunks } from '#shared/hunks.ts'
import { message } from '#shared/messages.ts'
import { lessonReason } from '#shared/model/lessons.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { ProposalRow, SkillRow } from '#core/foundation/db/rows.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { carries, carryOver } from '#core/foundation/skill-text/merge.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { entryPathOf, protectionOf, skillByUid } from '#core/kernel/skills/skills.ts'
import {
  comparable,
  keptEntryText,
  readEntry,
  readEntryText,
  reviseEntry,
} from '#core/features/editing/immutable.ts'
import { findOlderBase, hasSeen } from '#core/features/editing/older-base.ts'
import { evidenceOf, updateProposal } from '#core/features/editing/proposal-rows.ts'
import { onLessonApproved } from '#core/features/lessons/approval.ts'
import { lacksCard, lessonOf, placedIn } from '#core/features/lessons/lesson-proposal.ts'
import { noticeLintErrors } from '#core/features/lint/notices.ts'
import { textEntry } from '#core/features/merging/card-list.ts'
import {
  asHunks,
  assertSettled,
  carryOnto,
  planAccept,
  planReject,
  type Choice,
  type PendingChange,
  type Trees,
} from '#core/features/pending/pending-change.ts'
import { checkOf, type Checked } from './checks.ts'
import { assertKeepsFields } from './propose.ts'

const OPEN =
  "FROM sm_proposals WHERE state = 'open' AND EXISTS (SELECT 1 FROM sm_skills WHERE uid = skill_uid AND NOT missing)"

/** By how the approved text relates to the proposal. Only `whole` is exactly the text that was proposed. */
const SUMMARIES = {
  whole: 'op.approveProposal',
  rebased: 'op.approveProposal',
  part: 'op.approveProposalPart',
  edited: 'op.approveProposalEdited',
} as const

type Chosen = { text: string; how: keyof typeof SUMMARIES }
type Offer = ReturnType<typeof asHunks>

/** A stored proposal as a pending change. Its trees hold one file, SKILL.md. */
class Proposal implements PendingChange {
  readonly key: string
  readonly skill: SkillRow
  readonly #ctx: Context
  readonly #row: ProposalRow
  readonly #readCurrent: () => string

  constructor(
    ctx: Context,
    row: ProposalRow,
    skill: SkillRow,
    readCurrent = () => keptEntryText(ctx, skill),
  ) {
    this.key = `proposal:${row.id}`
    this.skill = skill
    this.#ctx = ctx
    this.#row = row
    this.#readCurrent = readCurrent
  }

  #treeOf = (text: string) => [textEntry(this.#ctx.snapshots, ENTRY_FILE, comparable(text))]
  #placed = (): ProposalRow => placedIn(this.#readCurrent(), this.#row)

  trees(): Trees {
    const { base, text } = this.#placed()
    return { base: this.#treeOf(base), proposed: this.#treeOf(text) }
  }

  origin() {
    const { id: proposal, author, reason, at } = this.#row
    const evidence = evidenceOf(this.#placed())
    const check = checkOf(this.#ctx, this.#row, this.skill)
    return { kind: 'proposal', skill: this.skill.id, proposal, author, reason, at, evidence, check } as const
  }

  asChecked({ how }: Chosen): Checked {
    return { row: this.#row, skill: this.skill, isWhole: how === 'whole' || how === 'rebased' }
  }

  /** A person's own edit of the proposal is merged with later changes too, so that it does not revert them. */
  #editedText(current: string, text: string, base: string | undefined): string {
    const [row, skill] = [this.#row, this.skill]
    // An edit that contains none of the proposal may have been made from an even older version.
    const older =
      base === undefined &&
      !hasSeen(withLineFeeds(text), { before: row.base, after: row.text, isOwn: true }) &&
      findOlderBase(this.#ctx, skill, skill.entry_file, row.base, text)
    if (older) throw new Refusal('error.proposedFromOlder', { path: entryPathOf(skill), ...older.named })
    if (countOverlaps(text) > countOverlaps(current)) throw new Refusal('error.editHasMarkers')
    const [first, now, edited] = [comparable(row.base), comparable(current), comparable(text)]
    // A copy that was printed after the latest change already contains it.
    const merge = carryOver(comparable(base ?? (carries(first, now, edited) ? now : first)), now, edited)
    if (!merge.clean) throw new Refusal('error.editOverlaps', { skill: skill.id }, merge)
    return merge.merged
  }

  #chosenText(current: string, { before, after, hunks }: Offer, { hunks: keys, text, base }: Choice): string {
    if (text !== undefined && keys) throw new Refusal('error.hunksOrEdit')
    if (text !== undefined) return this.#editedText(current, text, base)
    if (!keys) return after
    const hunk = keys.find((key) => !hunks.some((each) => each.key === key))
    if (hunk) throw new Refusal('error.noSuchHunk', { hunk, proposal: this.#row.id, skill: this.skill.id })
    const chosen = hunks.filter(({ key }) => keys.includes(key))
    return withHunks(before, chosen)
  }

  resolve(trees: Trees, choice: Choice) {
    const current = this.#readCurrent()
    const merge = carryOnto(this.#ctx, this.#treeOf(current), trees)
    const chosen = (): Chosen => {
      const offer = asHunks(this.#ctx, trees, merge)
      const text = this.#chosenText(current, offer, choice)
      assertKeepsFields(comparable(current), text)
      if (text === offer.after) return { text, how: offer.rebased ? 'rebased' : 'whole' }
      return { text, how: choice.hunks ? 'part' : 'edited' }
    }
    return {
      ...merge,
      // An edited text is the person's way to settle a conflict.
      conflicts: choice.text === undefined ? merge.conflicts : [],
      chosen,
      write: (draft: Draft) => this.#write(draft, current, chosen()),
    }
  }

  #write(draft: Draft, before: string, { text, how }: Chosen): void {
    const [row, skill, placed] = [this.#row, this.skill, this.#placed()]
    const lesson = lessonOf(placed)
    const why = lesson && { why: lessonReason(lesson) }
    draft.about(skill, { reread: true })
    draft.summary = message(SUMMARIES[how], { skill: skill.id, author: row.author, ...why })
    draft.defaultReason = row.reason
    if (how === 'part') draft.notice('proposal.restDropped')
    const check = checkOf(this.#ctx, row, skill)
    const isRetested = how === 'rebased' && check?.whole && !check.stale
    if (evidenceOf(row)?.kind === 'candidate' && how !== 'whole' && !isRetested)
      draft.notice(`proposal.untested.${how}`, { skill: skill.id, proposal: row.id })
    reviseEntry(draft, skill, text)
    noticeLintErrors(draft, skill, entryPathOf(skill), readEntry(draft, skill))
    const evidence = lesson
      ? JSON.stringify(onLessonApproved(draft, skill, lesson, before, text))
      : row.evidence
    updateProposal(draft, row, { state: 'approved', base: placed.base, text: placed.text, evidence })
  }

  reject(draft: Draft): void {
    draft.summary = message('op.rejectProposal', { skill: this.skill.id, author: this.#row.author })
    updateProposal(draft, this.#row, { state: 'rejected' })
  }
}

export const openProposals = (ctx: Context): PendingChange[] =>
  ctx.db.all<ProposalRow>(`SELECT * ${OPEN} ORDER BY id`).flatMap((row) => {
    const skill = skillByUid(ctx, row.skill_uid)
    return skill && !lacksCard(row, skill) ? new Proposal(ctx, row, skill) : []
  })

/** With a `draft`, SKILL.md is read from the disk, and an outside edit to it must have been reviewed. */
function requireProposal(ctx: Context, id: number, draft?: Draft): Proposal {
  const row = ctx.db.get<ProposalRow>(`SELECT * ${OPEN} AND id = ?`, id)
  const skill = row && skillByUid(ctx, row.skill_uid)
  if (!row || !skill) throw new Refusal('error.noSuchProposal', { proposal: id })
  if (!draft) return new Proposal(ctx, row, skill)
  return new Proposal(ctx, row, skill, () => {
    if (protectionOf(skill) === 'changed') throw new Refusal('error.reviewFirst', { skill: skill.id })
    return withLineFeeds(readEntryText(draft, skill))
  })
}

/** The SKILL.md that approving would leave, undated. */
export function proposedTextNow(ctx: Context, id: number, choice: Choice = {}) {
  const proposal = requireProposal(ctx, id)
  const resolution = proposal.resolve(proposal.trees(), choice)
  assertSettled(proposal, resolution)
  const chosen = resolution.chosen()
  return { skill: proposal.skill, text: chosen.text, checked: proposal.asChecked(chosen) }
}

export const planApproveProposal = (draft: Draft, input: Choice & { proposal: number }): Promise<void> =>
  planAccept(draft, () => requireProposal(draft.ctx, input.proposal, draft), input)

export const planRejectProposal = (draft: Draft, input: { proposal: number }): Promise<void> =>
  planReject(draft, () => requireProposal(draft.ctx, input.proposal))
