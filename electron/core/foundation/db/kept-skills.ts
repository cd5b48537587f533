// Nearly every query of the window goes through all skills, and reading 10,000 rows takes longer than a frame.
// So its process keeps them, and reads again only those that the triggers have logged.
import { isDeepStrictEqual } from 'node:util'
import { observers } from '#core/foundation/base/reads.ts'
import type { Database } from './database.ts'
import type { SkillRow } from './rows.ts'
import { lastSkillWrite, skillsWrittenSince, type SkillWrite } from './stamps.ts'

export const ONE_SKILL = 'SELECT * FROM sm_skills WHERE uid = ?'

/** What has been worked out from each list that was kept, by the function that did it. */
const derivations = new WeakMap<readonly object[], Map<unknown, unknown>>()

/** SQLite makes a new string for every value, and a third of them are the same as in the row before or in this one. */
function sharingText(row: SkillRow, neighbour: SkillRow | undefined): SkillRow {
  const texts = new Map<unknown, unknown>()
  const [own, near]: (Record<string, unknown> | undefined)[] = [row, neighbour]
  for (const column in own) {
    const value = own[column]
    if (typeof value !== 'string') continue
    if (!texts.has(value)) texts.set(value, near?.[column] === value ? near[column] : value)
    own[column] = texts.get(value)
  }
  return row
}

class KeptSkills {
  readonly #db: Database
  readonly byUid = new Map<string, SkillRow>()
  #inOrder: SkillRow[] = []
  #lastRead: SkillRow | undefined
  #seen: SkillWrite | undefined

  constructor(db: Database) {
    this.#db = db
  }

  get isFilled(): boolean {
    return this.#seen !== undefined
  }

  /** Nothing while the triggers are not there. */
  current(): SkillRow[] | undefined {
    const [seen, last] = [this.#seen, lastSkillWrite(this.#db)]
    if (!last) return undefined
    if (seen?.stamp === last.stamp) return this.#inOrder
    // If a read fails halfway, the next one starts over.
    this.#seen = undefined
    const written = seen && skillsWrittenSince(this.#db, seen)
    const outdated = new Set(written?.values().map((uid) => this.byUid.get(uid)))
    const moved = [...(written ?? new Set([...this.#uids(), ...this.byUid.keys()]))].filter((uid) =>
      this.#readAgain(uid),
    )
    const rows =
      written && moved.length === 0
        ? this.#inOrder.map((row) => (outdated.has(row) ? this.byUid.get(row.uid) : row))
        : this.#uids().map((uid) => this.byUid.get(uid))
    this.#inOrder = rows.filter((row) => row !== undefined)
    derivations.set(this.#inOrder, new Map())
    this.#seen = last
    return this.#inOrder
  }

  #uids(): string[] {
    return this.#db.all<{ uid: string }>('SELECT uid FROM sm_skills ORDER BY id').map(({ uid }) => uid)
  }

  /** True if the skill has come, gone or got another id. A row that is as it was stays the same object. */
  #readAgain(uid: string): boolean {
    const before = this.byUid.get(uid)
    const row = this.#db.get<SkillRow>(ONE_SKILL, uid)
    if (!row) this.byUid.delete(uid)
    else if (!isDeepStrictEqual(row, before))
      this.byUid.set(uid, (this.#lastRead = Object.freeze(sharingText(row, this.#lastRead))))
    return row?.id !== before?.id
  }
}

const kept = new WeakMap<Database, KeptSkills>()

/** For a process that lives long. It takes effect when all skills are next read. */
export function keepSkills(db: Database): void {
  if (!kept.has(db)) kept.set(db, new KeptSkills(db))
}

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

/** `derive(rows)`, which is worked out only once for rows that are kept. It must read nothing else. */
export function derivedFrom<Rows extends readonly object[], Value>(
  rows: Rows,
  derive: (rows: Rows) => Value,
): Value {
  const known = derivations.get(rows) ?? new Map<unknown, unknown>()
  if (!known.has(derive)) known.set(derive, derive(rows))
  return known.get(derive) as Value
}
