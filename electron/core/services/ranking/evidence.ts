import { hasEvidence } from '#shared/score.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'

export const rowHasEvidence = ({
  pinned,
  last_used,
  success_rate,
}: Pick<SkillRow, 'pinned' | 'last_used' | 'success_rate'>): boolean =>
  hasEvidence({ pinned: pinned === 1, lastUsed: last_used, success: success_rate })

/** SQL that leaves out the skills of which nothing is known, so that a hook need not read thousands of rows. */
export const MAY_HAVE_EVIDENCE = '(pinned OR last_used IS NOT NULL OR success_rate IS NOT NULL)'
