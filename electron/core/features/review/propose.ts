import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { ProposalRow, SkillRow } from '#core/foundation/db/rows.ts'
import { maskedEntry } from '#core/foundation/secrets/mask.ts'
import { readFrontMatter } from '#core/foundation/skill-text/front-matter.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { carryOver } from '#core/foundation/skill-text/merge.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { entryPathOf } from '#core/kernel/skills/skills.ts'
import { assertWithinCap, openForChange, readEntryText } from '#core/features/editing/immutable.ts'
import { findOlderBase } from '#core/features/editing/older-base.ts'
import { putProposal } from '#core/features/editing/proposal-rows.ts'

export function assertKeepsFields(before: string, after: string): void {
  const [had, has] = [before, after].map((each) => readFrontMatter(each).fields)
  const lost = ['name', 'description'].find((field) => had?.get(field) && !has?.get(field))
  if (lost) throw new Refusal('error.losesField', { field: lost })
  if (after.trim() === '') throw new Refusal('error.emptyEntry')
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
  // A plain revert is left as it is, because Review shows it as one.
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
  const unmasked = (given: string): string => withLineFeeds(restore(given))
  if (text !== undefined && !replace) return broughtUpToDate(draft, skill, current, unmasked(text), base)
  if (text !== undefined || !replace) throw new Refusal('error.textOrReplacement')
  const parts = current.split(unmasked(replace.from))
  if (parts.length !== 2) throw new Refusal('error.notFoundOnce', { count: parts.length - 1 })
  return parts.join(unmasked(replace.to))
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
