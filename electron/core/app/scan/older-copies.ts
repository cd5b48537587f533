import type { Context } from '#core/foundation/context/context.ts'
import type { PlacementRow } from '#core/foundation/db/rows.ts'

/** Our copies that were made from another version of their skill. Mostly there are none, and a scan loads nothing more. */
export const olderCopies = ({ db }: Context): PlacementRow[] =>
  db.all(`SELECT sm_placements.* FROM sm_placements JOIN sm_skills ON uid = skill_uid
    WHERE mode = 'copy' AND trial IS NULL AND NOT sm_placements.pinned AND written != tree_hash AND NOT missing ORDER BY uid`)
