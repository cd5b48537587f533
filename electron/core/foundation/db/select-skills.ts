// Reads skills from the table, or from the copy that a long-lived process keeps. Hooks load this file.
import { observers } from '#core/foundation/base/reads.ts'
import type { Database } from './database.ts'
import type { KeptSkills } from './kept-skills.ts'
import type { SkillRow } from './rows.ts'

export const kept = new WeakMap<Database, KeptSkills>()
export const ONE_SKILL = 'SELECT * FROM sm_skills WHERE uid = ?'

/** What has been worked out from each list that was kept, by the function that did it. */
export const derivations = new WeakMap<
  readonly object[],
  Map<unknown, { columns: readonly (keyof SkillRow)[]; value: unknown }>
>()

function currentSkills(db: Database, mayFill: boolean): readonly SkillRow[] | undefined {
  const skills = kept.get(db)
  if (!skills || !(skills.isFilled || mayFill)) return undefined
  return observers.run(undefined, () => db.read(() => skills.current()))
}

/** Every skill by id, with at least these columns, or with all. The rows may be shared, and must not be changed. */
export function selectSkills<Column extends keyof SkillRow = keyof SkillRow>(
  db: Database,
  columns?: readonly Column[],
): readonly Pick<SkillRow, Column>[] {
  const sql = `SELECT ${columns?.join() ?? '*'} FROM sm_skills ORDER BY id`
  const rows = currentSkills(db, !columns)
  return rows ? db.asResultOf(sql, [], rows) : db.all(sql)
}

/** Finds skills by uid without asking SQLite. Nothing if this process does not keep them. */
export function keptSkillFinder(db: Database): ((uid: string) => SkillRow | undefined) | undefined {
  if (!currentSkills(db, false)) return undefined
  return (uid) => db.asResultOf(ONE_SKILL, [uid], [kept.get(db)?.byUid.get(uid) ?? []].flat())[0]
}

/** `derive(rows)`. For rows that are kept, it is worked out again only when one of these columns has changed. */
export function derivedFrom<Column extends keyof SkillRow, Value>(
  rows: readonly Pick<SkillRow, NoInfer<Column>>[],
  columns: readonly Column[],
  derive: (rows: readonly Pick<SkillRow, NoInfer<Column>>[]) => Value,
): Value {
  const known = derivations.get(rows)
  const derived = known?.get(derive) ?? { columns, value: derive(rows) }
  known?.set(derive, derived)
  return derived.value as Value
}
