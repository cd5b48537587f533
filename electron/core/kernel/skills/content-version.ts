import type { Database } from '#core/foundation/db/database.ts'

const CONTENTS = `SELECT group_concat(concat(uid, id, kind, name, substr(entry_hash, 1, 24), substr(tree_hash, 1, 20))) AS text
  FROM sm_skills WHERE NOT missing`

const seen = new WeakMap<Database, { version: string; text: string | null | undefined; mark: string }>()

/** Changes when a skill comes, goes, is renamed or is edited. Most writes, such as a use, leave it as it is. */
export function contentVersion(db: Database): string {
  const [known, version] = [seen.get(db), db.version()]
  if (known?.version === version) return known.mark
  const text = db.get<{ text: string | null }>(CONTENTS)?.text
  const mark = known && known.text === text ? known.mark : String(Math.random())
  seen.set(db, { version, text, mark })
  return mark
}
