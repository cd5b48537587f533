import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Evidence, ReviewItem } from '#shared/model/app.ts'
import type { Context } from '../context.ts'
import { editableText } from '../disk/text.ts'
import { entryPathOf, protectionOf, skillByUid } from '../library/skills.ts'
import type { Draft } from '../operations/draft.ts'
import type { ProposalRow } from '../storage/rows.ts'
import { withoutDateComment } from '../zones/dating.ts'
import {
  assertWithinCap,
  keptEntry,
  openForChange,
  readEntry,
  reviseEntry,
  textOf,
} from '../zones/immutable.ts'
import { withLineFeeds } from '../zones/line-endings.ts'
import { mergeOf } from '../zones/merge.ts'
import { readFrontMatter } from '../skill-text/front-matter.ts'
import { putProposal } from './put.ts'

const OPEN =
  "FROM sm_proposals WHERE state = 'open' AND skill_uid IN (SELECT uid FROM sm_skills WHERE NOT missing)"

export const countProposals = (ctx: Context): number =>
  ctx.db.get<{ count: number }>(`SELECT count(*) AS count ${OPEN}`)?.count ?? 0

/** The proposal carried over to SKILL.md as it is now. Our own date comment is no reason for a conflict. */
function rebased({ base, text }: ProposalRow, current: string): { merged: string; clean: boolean } {
  const [from, now, proposed] = [base, withLineFeeds(current), text].map(withoutDateComment)
  return mergeOf(from ?? '', now ?? '', proposed ?? '')
}

export function listProposals(ctx: Context): ReviewItem[] {
  return ctx.db.all<ProposalRow>(`SELECT * ${OPEN} ORDER BY id`).flatMap((row) => {
    const skill = skillByUid(ctx, row.skill_uid)
    const bytes = skill && keptEntry(ctx, skill.entry_hash)
    const current = withLineFeeds((bytes && editableText(bytes)) ?? '')
    const { merged, clean } = rebased(row, current)
    const [before, after] = clean ? [withoutDateComment(current), merged] : [row.base, row.text]
    const { id: proposal, author, reason, at } = row
    return skill
      ? [
          {
            kind: 'proposal',
            skill: skill.id,
            proposal,
            author,
            reason,
            at,
            stale: !clean,
            evidence: JSON.parse(row.evidence ?? 'null') as Evidence | null,
            diff: { path: skill.entry_file, status: 'changed', before, after },
          },
        ]
      : []
  })
}

function proposedText(current: string, { text, replace }: ParsedInput<'proposals.add'>): string {
  if (text !== undefined && !replace) return withLineFeeds(text)
  if (text !== undefined || !replace) throw new Refusal('error.textOrReplacement')
  const parts = current.split(withLineFeeds(replace.from))
  if (parts.length !== 2) throw new Refusal('error.notFoundOnce', { count: parts.length - 1 })
  return parts.join(withLineFeeds(replace.to))
}

export async function planPropose(draft: Draft, input: ParsedInput<'proposals.add'>): Promise<void> {
  const { db, author } = draft.ctx
  const skill = await openForChange(draft, input.id)
  const base = withLineFeeds(textOf(readEntry(draft, skill), entryPathOf(skill)))
  const text = proposedText(base, input)
  const [had, has] = [base, text].map((each) => readFrontMatter(each).fields)
  const lost = ['name', 'description'].find((field) => had?.get(field) && !has?.get(field))
  if (lost || text.trim() === '')
    throw lost ? new Refusal('error.losesField', { field: lost }) : new Refusal('error.emptyEntry')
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

async function openProposal(draft: Draft, id: number) {
  const row = draft.ctx.db.get<ProposalRow>(`SELECT * ${OPEN} AND id = ?`, id)
  const owner = row && skillByUid(draft.ctx, row.skill_uid)
  if (!row || !owner) throw new Refusal('error.noSuchProposal', { proposal: id })
  return { row, skill: await openForChange(draft, owner.id) }
}

export async function planApproveProposal(draft: Draft, input: { proposal: number }): Promise<void> {
  const { row, skill } = await openProposal(draft, input.proposal)
  if (protectionOf(skill) === 'changed') throw new Refusal('error.reviewFirst', { skill: skill.id })
  const { merged, clean } = rebased(row, textOf(readEntry(draft, skill), entryPathOf(skill)))
  if (!clean) throw new Refusal('error.staleProposal', { skill: skill.id })
  draft.summary = message('op.approveProposal', { skill: skill.id, author: row.author })
  draft.defaultReason = row.reason
  reviseEntry(draft, skill, merged)
  draft.update('sm_proposals', row, { state: 'approved' })
}

export async function planRejectProposal(draft: Draft, input: { proposal: number }): Promise<void> {
  const { row, skill } = await openProposal(draft, input.proposal)
  draft.summary = message('op.rejectProposal', { skill: skill.id, author: row.author })
  draft.update('sm_proposals', row, { state: 'rejected' })
}
