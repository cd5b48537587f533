import type { Evidence } from '#shared/model/app.ts'
import type { ProposalRow, SkillRecord } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'

type Proposed = Pick<ProposalRow, 'base' | 'text' | 'author' | 'reason'> & { evidence: Evidence | null }

export const evidenceOf = (row: ProposalRow) => JSON.parse(row.evidence ?? 'null') as Evidence | null

/** Puts a change to SKILL.md in Review, and returns its number. Both texts have line feeds only. */
export function putProposal(draft: Draft, skill: Pick<SkillRecord, 'uid'>, proposed: Proposed): number {
  const { db, now } = draft.ctx
  const planned = draft.rows.filter(({ table }) => table === 'sm_proposals').map(({ key }) => Number(key.id))
  const stored = db.get<{ id: number | null }>('SELECT max(id) AS id FROM sm_proposals')?.id ?? 0
  const id = Math.max(stored, ...planned) + 1
  const evidence = proposed.evidence && JSON.stringify(proposed.evidence)
  draft.put('sm_proposals', { ...proposed, id, skill_uid: skill.uid, at: now(), state: 'open', evidence })
  return id
}

export const updateProposal = (
  draft: Draft,
  proposal: ProposalRow,
  values: Partial<Pick<ProposalRow, 'state' | 'base' | 'text' | 'reason' | 'evidence'>>,
): void => draft.update('sm_proposals', proposal, values)
