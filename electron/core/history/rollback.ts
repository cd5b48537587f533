import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { findPrinciples, MAX_PRINCIPLES } from '#shared/principles.ts'
import type { Context } from '../context.ts'
import { decodeText } from '../disk/text.ts'
import { keptBytes, type ManifestEntry } from '../disk/tree.ts'
import { refreshSkill } from '../library/reading.ts'
import { requireManaged } from '../library/skills.ts'
import { changesEntry, currentTree, entryFileIn, writeTree } from '../merge/write-tree.ts'
import type { Draft } from '../operations/draft.ts'
import { askAboutRisks } from '../risks/hold.ts'
import type { SkillRow } from '../storage/rows.ts'
import { manifestAt, survivingAt } from './iterations.ts'

function principlesIn(ctx: Context, entry: ManifestEntry | undefined): number {
  const bytes = keptBytes(ctx.snapshots, entry)
  return bytes ? findPrinciples(decodeText(bytes)).length : 0
}

export async function planRollback(draft: Draft, input: { id: string; iteration: number }): Promise<void> {
  const { ctx } = draft
  const skill = await refreshSkill(ctx, requireManaged(ctx, input.id))
  draft.summary = message('op.rollback', { skill: skill.id, iteration: input.iteration })

  const wanted = manifestAt(ctx, skill, input.iteration)
  if (!entryFileIn(wanted))
    throw new Refusal('error.iterationHasNoEntry', { skill: skill.id, iteration: input.iteration })
  restoreFolder(draft, skill, wanted)
}

/** Makes the folder as it was. What snapshots skip is left alone, and the state it leaves is an iteration too. */
export function restoreFolder(draft: Draft, skill: SkillRow, wanted: ManifestEntry[]): void {
  const { ctx } = draft
  const entry = entryFileIn(wanted)
  const changes = writeTree(draft, skill, currentTree(ctx, skill), wanted)
  if (skill.kind === 'linked' && changes.length > 0)
    draft.consent('consent.rollbackInPlace', { path: skill.path })
  askAboutRisks(
    draft,
    skill,
    changes.flatMap(({ after }) => after ?? []),
  )
  if (!changesEntry(changes, wanted)) return
  if (!skill.mutable) draft.consent('consent.revise', { skill: skill.id })
  // An outside edit that was refused for its principles comes back flagged, as it was.
  const allowed = Math.max(MAX_PRINCIPLES, principlesIn(ctx, entryFileIn(survivingAt(ctx, skill, 1))))
  if (principlesIn(ctx, entry) > allowed) draft.notice('error.reviewFirst', { skill: skill.id })
  else draft.update('sm_skills', skill, { approved_hash: entry && 'hash' in entry ? entry.hash : null })
}
