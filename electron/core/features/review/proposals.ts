import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Evidence, ProposalItem } from '#shared/model/app.ts'
import { lessonReason } from '#shared/model/lessons.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { ProposalRow, SkillRow } from '#core/foundation/db/rows.ts'
import { editableText } from '#core/foundation/disk/text.ts'
import { maskedEntry } from '#core/foundation/secrets/mask.ts'
import { carryOver } from '#core/foundation/skill-text/merge.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { entryPathOf, protectionOf, skillByUid } from '#core/kernel/skills/skills.ts'
import {
  assertWithinCap,
  keptEntry,
  openForChange,
  readEntry,
  readEntryText,
  reviseEntry,
} from '#core/features/editing/immutable.ts'
import { findOlderBase, hasSeen } from '#core/features/editing/older-base.ts'
import { putProposal, updateProposal } from '#core/features/editing/proposal-rows.ts'
import { onLessonApproved } from '#core/features/lessons/approval.ts'
import { lacksCard, placedIn } from '#core/features/lessons/standing.ts'
import { noticeLintErrors } from '#core/features/lint/notices.ts'
import {
  planAccept,
  planReject,
  type Choice,
  type PendingChange,
} from '#core/features/pending/pending-change.ts'
import { assertKeepsFields, offerOf, resolveChoice } from './offer.ts'

const OPEN =
  "FROM sm_proposals WHERE state = 'open' AND skill_uid IN (SELECT uid FROM sm_skills WHERE NOT missing)"

const evidenceOf = (row: ProposalRow) => JSON.parse(row.evidence ?? 'null') as Evidence | null

function keptText(ctx: Context, skill: SkillRow): string {
  const bytes = keptEntry(ctx, skill.entry_hash)
  return (bytes && editableText(bytes)) ?? ''
}

function showProposal(ctx: Context, row: ProposalRow, skill: SkillRow): ProposalItem {
  const { before, after, placed, ...offer } = offerOf(row, keptText(ctx, skill))
  const { id: proposal, author, reason, at } = row
  const diff = { path: skill.entry_file, status: 'changed', before, after } as const
  return {
    kind: 'proposal',
    skill: skill.id,
    proposal,
    author,
    reason,
    at,
    ...offer,
    evidence: evidenceOf(placed),
    diff,
  }
}

/** A whole text is carried over what has changed since the version that it was edited from. */
function broughtUpToDate(
  draft: Draft,
  skill: SkillRow,
  current: string,
  text: string,
  base: string | undefined,
): string {
  const path = entryPathOf(skill)
  if (base !== undefined) {
    const merge = carryOver(withLineFeeds(base), current, text)
    if (!merge.clean) throw new Refusal('error.fileChanged', { path }, merge)
    return merge.merged
  }
  const older = findOlderBase(draft.ctx, skill, skill.entry_file, current, text)
  // A proposal that only takes a change back shows just that in Review.
  if (!older || older.isPlainRevert) return text
  if (!older.merge.clean) throw new Refusal('error.proposedFromOlder', { path, ...older.named })
  draft.notice('notice.keptLaterChange', { path, ...older.named })
  return older.merge.merged
}

function proposedText(
  draft: Draft,
  skill: SkillRow,
  current: string,
  { text, base, replace }: ParsedInput<'proposals.add'>,
): string {
  // An agent that loaded the skill over MCP has markers in place of its secrets.
  const { restore } = maskedEntry(draft.ctx, skill.path, current)
  const asMeant = (given: string): string => withLineFeeds(restore(given))
  if (text !== undefined && !replace) return broughtUpToDate(draft, skill, current, asMeant(text), base)
  if (text !== undefined || !replace) throw new Refusal('error.textOrReplacement')
  const parts = current.split(asMeant(replace.from))
  if (parts.length !== 2) throw new Refusal('error.notFoundOnce', { count: parts.length - 1 })
  return parts.join(asMeant(replace.to))
}

export async function planPropose(draft: Draft, input: ParsedInput<'proposals.add'>): Promise<void> {
  const { db, author } = draft.ctx
  const skill = await openForChange(draft, input.id)
  const base = withLineFeeds(readEntryText(draft, skill))
  const text = proposedText(draft, skill, base, input)
  assertKeepsFields(base, text)
  assertWithinCap(base, text)
  draft.summary = message('op.propose', { skill: skill.id })
  draft.needsReason = true

  const earlier = db.get<ProposalRow>(
    "SELECT * FROM sm_proposals WHERE skill_uid = ? AND base = ? AND text = ? AND state != 'approved'",
    skill.uid,
    base,
    text,
  )
  if (earlier?.state === 'rejected') throw new Refusal('error.alreadyRejected', { skill: skill.id })
  if (earlier || text === base) return
  draft.diffs.push({ path: skill.entry_file, status: 'changed', before: base, after: text })
  putProposal(draft, skill, { base, text, author, reason: input.reason ?? '', evidence: null })
}

function requireProposal(ctx: Context, id: number): [ProposalRow, SkillRow] {
  const row = ctx.db.get<ProposalRow>(`SELECT * ${OPEN} AND id = ?`, id)
  const owner = row && skillByUid(ctx, row.skill_uid)
  if (!row || !owner) throw new Refusal('error.noSuchProposal', { proposal: id })
  return [row, owner]
}

/** The SKILL.md that approving would leave, undated. */
export function proposedTextNow(
  ctx: Context,
  proposal: number,
  choice: Choice = {},
): { skill: SkillRow; text: string } {
  const [row, skill] = requireProposal(ctx, proposal)
  return { skill, text: resolveChoice(row, skill, keptText(ctx, skill), choice).text }
}

/** An edit should start from the proposal. One that has none of it may come from a version older than the proposal. */
function assertNotOlder(ctx: Context, skill: SkillRow, row: ProposalRow, text: string): void {
  if (hasSeen(text, { before: row.base, after: row.text, isOwn: true })) return
  const older = findOlderBase(ctx, skill, skill.entry_file, row.base, text)
  if (older) throw new Refusal('error.proposedFromOlder', { path: entryPathOf(skill), ...older.named })
}

const SUMMARIES = {
  whole: 'op.approveProposal',
  rebased: 'op.approveProposal',
  part: 'op.approveProposalPart',
  edited: 'op.approveProposalEdited',
} as const

function approve(draft: Draft, row: ProposalRow, skill: SkillRow, input: Choice): void {
  draft.about(skill, { reread: true })
  if (protectionOf(skill) === 'changed') throw new Refusal('error.reviewFirst', { skill: skill.id })
  const path = entryPathOf(skill)
  const before = withLineFeeds(readEntryText(draft, skill))
  if (input.text !== undefined && input.base === undefined)
    assertNotOlder(draft.ctx, skill, row, withLineFeeds(input.text))
  const { text, how } = resolveChoice(row, skill, before, input)
  const placed = placedIn(before, row)
  const evidence = evidenceOf(placed)
  const why = evidence && evidence.kind !== 'candidate' && { why: lessonReason(evidence) }
  draft.summary = message(SUMMARIES[how], { skill: skill.id, author: row.author, ...why })
  draft.defaultReason = row.reason
  if (how === 'part') draft.notice('proposal.restDropped')

  if (evidence?.kind === 'candidate' && how !== 'whole')
    draft.notice(`proposal.untested.${how}`, { skill: skill.id, proposal: row.id })
  reviseEntry(draft, skill, text)
  noticeLintErrors(draft, skill, path, readEntry(draft, skill))
  const approved =
    evidence && evidence.kind !== 'candidate'
      ? JSON.stringify(onLessonApproved(draft, skill, evidence, { before, after: text }))
      : row.evidence
  updateProposal(draft, row, {
    state: 'approved',
    base: placed.base,
    text: placed.text,
    evidence: approved,
  })
}

const proposalChange = (ctx: Context, row: ProposalRow, skill: SkillRow): PendingChange => ({
  key: `proposal:${row.id}`,
  skill,
  show: () => showProposal(ctx, row, skill),
  accept: (draft, choice) => approve(draft, row, skill, choice),
  reject(draft) {
    draft.summary = message('op.rejectProposal', { skill: skill.id, author: row.author })
    updateProposal(draft, row, { state: 'rejected' })
  },
})

export const openProposals = (ctx: Context): PendingChange[] =>
  ctx.db.all<ProposalRow>(`SELECT * ${OPEN} ORDER BY id`).flatMap((row) => {
    const skill = skillByUid(ctx, row.skill_uid)
    return skill && !lacksCard(row, skill) ? proposalChange(ctx, row, skill) : []
  })

const byNumber =
  ({ ctx }: Draft, id: number) =>
  () =>
    proposalChange(ctx, ...requireProposal(ctx, id))

export const planApproveProposal = (draft: Draft, input: Choice & { proposal: number }): Promise<void> =>
  planAccept(draft, byNumber(draft, input.proposal), input)

export const planRejectProposal = (draft: Draft, input: { proposal: number }): Promise<void> =>
  planReject(draft, byNumber(draft, input.proposal))
