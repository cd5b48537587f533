import type { Database } from '#core/foundation/db/database.ts'
import { contentVersion } from '#core/kernel/skills/content-version.ts'
import { editionOf } from './index-file.ts'

const remembered = new WeakMap<Database, { state: string; byId: Map<string, number[]> }>()

function slotsById(db: Database, index: Database): Map<string, number[]> {
  const [known, state] = [remembered.get(db), `${contentVersion(db)} ${editionOf(index)}`]
  if (known?.state === state) return known.byId
  const entries = index.all<{ uid: string; slot: number }>(
    'SELECT uid, slot FROM skills UNION ALL SELECT uid, cards.slot FROM cards JOIN skills ON skills.slot = skill_slot',
  )
  const byUid = Map.groupBy(entries, ({ uid }) => uid)
  const byId = new Map(
    db
      .all<{ uid: string; id: string }>('SELECT uid, id FROM sm_skills')
      .map(({ uid, id }) => [id, byUid.get(uid)?.map(({ slot }) => slot) ?? []]),
  )
  remembered.set(db, { state, byId })
  return byId
}

/** The slots of these skills and of their cards. */
export function slotsOf(db: Database, index: Database, ids: string[]): Set<number> {
  const byId = slotsById(db, index)
  return new Set(ids.flatMap((id) => byId.get(id) ?? []))
}
