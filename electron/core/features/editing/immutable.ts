import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { findPrinciples, MAX_PRINCIPLES } from '#shared/principles.ts'
import { dayOf } from '#core/foundation/base/days.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { flag, type SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { decodeText, editableText } from '#core/foundation/disk/text.ts'
import { dateChange, withoutDateComment } from '#core/foundation/skill-text/dating.ts'
import { encodeLike, withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { assertCarries, assertUnchanged } from '#core/foundation/skill-text/merge.ts'
import { diffOfBytes } from '#core/foundation/trees/diff.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { OVERSIZED, refreshSkill } from '#core/kernel/reading/reading.ts'
import { approveEntry, setProtected } from '#core/kernel/records/skill-rows.ts'
import { assertPresent, entryPathOf, protectionOf, requireManaged } from '#core/kernel/skills/skills.ts'
import { noticeImpact, noticeImpactOfFiles } from '#core/services/graph/impact.ts'
import { noticeLintErrors } from '#core/features/lint/notices.ts'
import { findOlderBase, guardLaterChanges } from './older-base.ts'
import { withReleasedVersion } from './released-version.ts'

/** The skill as it is on disk now, with any outside edit kept in its history. */
export async function openForChange(draft: Draft, id: string): Promise<SkillRow> {
  const skill = assertPresent(await refreshSkill(draft.ctx, requireManaged(draft.ctx, id)))
  draft.about(skill, { reread: true })
  return skill
}

export function requireText(bytes: Uint8Array | null, path: string): string {
  const text = bytes && editableText(bytes)
  if (text === null) throw new Refusal('error.notText', { path })
  return text
}

/** A version of SKILL.md by its hash, or `null` if it was too large to keep or has been lost. */
export function keptEntry(ctx: Context, hash: string | null): Uint8Array | null {
  return hash && ctx.snapshots.has(hash) ? ctx.snapshots.get(hash) : null
}

/** SKILL.md without what must not count as a difference: its line endings and our date comment. */
export const comparable = (text: string): string => withoutDateComment(withLineFeeds(text))

/** SKILL.md as it was last read, with line feeds. Empty if it is not text. */
export function keptEntryText(ctx: Context, skill: SkillRow): string {
  const bytes = keptEntry(ctx, skill.entry_hash)
  return withLineFeeds((bytes && editableText(bytes)) ?? '')
}

export const readEntry = (draft: Draft, skill: SkillRow): Uint8Array | null =>
  draft.read(realPath(entryPathOf(skill)))

/** With the line endings that it has. Refuses one that is not text. */
export const readEntryText = (draft: Draft, skill: SkillRow): string =>
  requireText(readEntry(draft, skill), entryPathOf(skill))

/** A skill that arrived with more than the cap can still be edited, but cannot gain another. */
export function assertWithinCap(before: string, after: string): void {
  const principles = findPrinciples(after).map(({ text }) => text)
  if (principles.length <= Math.max(MAX_PRINCIPLES, findPrinciples(before).length)) return
  throw new Refusal(
    'error.principleCap',
    { count: principles.length, limit: MAX_PRINCIPLES },
    { kind: 'principle-cap', principles },
  )
}

function writeEntry(draft: Draft, skill: SkillRow, shownAgainst: Uint8Array | null, bytes: Uint8Array): void {
  draft.write(realPath(entryPathOf(skill)), bytes, skill.id)
  approveEntry(draft, skill, hashOf(bytes))
  draft.diffs.push(diffOfBytes(skill.entry_file, shownAgainst, bytes))
  if (!skill.mutable) draft.consent('consent.revise', { skill: skill.id })
}

/** Every new SKILL.md goes through this: the limit on principles, dating, the diff and the consent. It is encoded like `manner`, or as before. */
export function reviseEntry(draft: Draft, skill: SkillRow, text: string, manner?: Uint8Array | null): void {
  const current = readEntry(draft, skill)
  const flagged = protectionOf(skill) === 'changed'
  // Saving over an unreviewed edit accepts that too, so the diff starts from what was last accepted.
  const accepted = (flagged && keptEntry(draft.ctx, skill.approved_hash)) || current
  const before = withLineFeeds(accepted ? decodeText(accepted) : '')
  const after = withLineFeeds(text)
  if (after.trim() === '') throw new Refusal('error.emptyEntry')
  assertWithinCap(before, after)

  const bytes = encodeLike(manner ?? current, dateChange(before, after, dayOf(draft.ctx.now())))
  if (!flagged && current && bytes.equals(current)) return
  writeEntry(draft, skill, accepted, bytes)
  noticeImpact(draft, skill, { before, after })
}

export async function planRevise(draft: Draft, input: ParsedInput<'zones.revise'>): Promise<void> {
  const skill = await openForChange(draft, input.id)
  const path = entryPathOf(skill)
  const current = readEntry(draft, skill)
  if (input.base !== undefined) assertUnchanged(path, input.base, requireText(current, path), input.text)
  else if (protectionOf(skill) === 'changed') {
    // The person may not have seen the outside edit, unless their text contains it.
    const accepted = keptEntry(draft.ctx, skill.approved_hash)
    if (!accepted) throw new Refusal('error.reviewFirst', { skill: skill.id })
    assertCarries(path, decodeText(accepted), requireText(current, path), input.text)
  }
  draft.summary = message(input.merged ? 'op.reviseMerged' : 'op.revise', { skill: skill.id })
  draft.needsReason = !skill.mutable
  if (protectionOf(skill) === 'changed') draft.notice('notice.includesOutsideEdit', { skill: skill.id })
  const live = input.base === undefined && current && editableText(current)
  const text = live ? withReleasedVersion(draft.ctx, skill, live, input.text) : input.text
  reviseEntry(draft, skill, text)
  if (live) guardLaterChanges(draft, path, findOlderBase(draft.ctx, skill, skill.entry_file, live, text))
  noticeLintErrors(draft, skill, path, readEntry(draft, skill))
}

async function openFlagged(draft: Draft, id: string): Promise<SkillRow> {
  const skill = await openForChange(draft, id)
  if (protectionOf(skill) !== 'changed') throw new Refusal('error.notChanged', { skill: skill.id })
  return skill
}

export async function planApprove(draft: Draft, input: { id: string }): Promise<void> {
  const skill = await openFlagged(draft, input.id)
  draft.summary = message('op.approve', { skill: skill.id })
  draft.needsReason = true
  reviseEntry(draft, skill, readEntryText(draft, skill))
}

/** The outside edit stays in the history. */
export async function planRevert(draft: Draft, input: { id: string }): Promise<void> {
  const skill = await openFlagged(draft, input.id)
  const approved = keptEntry(draft.ctx, skill.approved_hash)
  if (skill.approved_hash?.startsWith(OVERSIZED))
    throw new Refusal('error.notText', { path: entryPathOf(skill) })
  if (!approved) throw new Refusal('error.snapshotMissing', { path: draft.ctx.paths.snapshots })
  draft.summary = message('op.revert', { skill: skill.id })
  writeEntry(draft, skill, readEntry(draft, skill), approved)
  noticeImpactOfFiles(draft, skill, draft.diffs)
}

export async function planProtect(draft: Draft, input: ParsedInput<'zones.protect'>): Promise<void> {
  const skill = await openForChange(draft, input.id)
  draft.summary = message(input.protect ? 'op.protect' : 'op.unprotect', { skill: skill.id })
  if (skill.mutable === flag(!input.protect)) return
  setProtected(draft, skill, input.protect)
  if (!input.protect) draft.consent('consent.unprotect', { skill: skill.id })
}
