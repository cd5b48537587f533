import type { Regression } from '#shared/model/optimize.ts'
import type { ProposalCheck } from '#shared/model/releases.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { ProposalRow, SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'

/** What a check ran on, as it was when the check began. */
export interface Checked {
  row: ProposalRow
  skill: SkillRow
  /** False for some of its hunks, or an edit of it. */
  isWhole: boolean
}

interface CheckRow {
  whole: number
  proposal_hash: string
  tree_hash: string
  at: number
  regression: string
}

const proposalHash = ({ base, text }: ProposalRow): string => hashOf(`${base}\0${text}`)

/** Keeps the latest result for the whole proposal apart from the latest for a part, so that neither hides the other. */
export function saveCheck(ctx: Context, { row, skill, isWhole }: Checked, regression: Regression): void {
  ctx.db.write(() =>
    ctx.db.run(
      `INSERT OR REPLACE INTO sm_proposal_checks
        (proposal, whole, skill_uid, proposed_at, proposal_hash, tree_hash, at, regression)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
      row.id,
      Number(isWhole),
      row.skill_uid,
      row.at,
      proposalHash(row),
      skill.tree_hash,
      ctx.now(),
      JSON.stringify(regression),
    ),
  )
}

/** The check to show on a proposal. An undone proposal's number is used again, so its time must match too. */
export function checkOf(ctx: Context, row: ProposalRow, skill: SkillRow): ProposalCheck | null {
  const checks = ctx.db
    .all<CheckRow>(
      'SELECT * FROM sm_proposal_checks WHERE proposal = ? AND skill_uid = ? AND proposed_at = ? ORDER BY whole DESC',
      row.id,
      row.skill_uid,
      row.at,
    )
    .map(({ whole, proposal_hash, tree_hash, at, regression }): ProposalCheck => {
      const staleSkill = tree_hash === skill.tree_hash ? null : 'skill'
      return {
        at,
        whole: whole === 1,
        stale: proposal_hash === proposalHash(row) ? staleSkill : 'proposal',
        regression: JSON.parse(regression) as Regression,
      }
    })
  return checks.find(({ stale }) => !stale) ?? checks[0] ?? null
}
