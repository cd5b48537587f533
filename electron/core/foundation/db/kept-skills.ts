// Nearly every query of the window goes through all skills, and reading 10,000 rows takes longer than a frame.
// So its process keeps them, and reads again only those that the triggers have logged.
import { isDeepStrictEqual } from 'node:util'
import { observers } from '#core/foundation/base/reads.ts'
import type { Database } from './database.ts'
import type { SkillRow } from './rows.ts'
import { lastSkillWrite, skillsWrittenSince, type SkillWrite } from './stamps.ts'

class KeptSkills {
  readonly #db: Database
  readonly #byUid = new Map<string, SkillRow>()
  #inOrder: SkillRow[] = []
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
    const moved = [...(written ?? new Set([...this.#byUid.keys(), ...this.#uids()]))].filter((uid) =>
      this.#readAgain(uid),
    )
    const order = written && moved.length === 0 ? this.#inOrder.map(({ uid }) => uid) : this.#uids()
    this.#inOrder = order.map((uid) => this.#byUid.get(uid)).filter((row) => row !== undefined)
    this.#seen = last
    return this.#inOrder
  }

  #uids(): string[] {
    return this.#db.all<{ uid: string }>('SELECT uid FROM sm_skills ORDER BY id').map(({ uid }) => uid)
  }

  /** True if the skill has come, gone or got another id. A row that is as it was stays the same object. */
  #readAgain(uid: string): boolean {
    const before = this.#byUid.get(uid)
    const row = this.#db.get<SkillRow>('SELECT * FROM sm_skills WHERE uid = ?', uid)
    if (!row) this.#byUid.delete(uid)
    // SQLite's own objects are hash tables, several times the size of a copy.
    else if (!isDeepStrictEqual(row, before)) this.#byUid.set(uid, Object.freeze({ ...row }))
    return row?.id !== before?.id
  }
}

const kept = new WeakMap<Database, KeptSkills>()

/** For a process that lives long. It takes effect when all skills are next read. */
export function keepSkills(db: Database): void {
  if (!kept.has(db)) kept.set(db, new KeptSkills(db))
}

/** Every skill by id, with at least these columns, or with all. The rows may be shared, and must not be changed. */
export function selectSkills<Column extends keyof SkillRow = keyof SkillRow>(
  db: Database,
  columns?: readonly Column[],
): Pick<SkillRow, Column>[] {
  const sql = `SELECT ${columns?.join() ?? '*'} FROM sm_skills ORDER BY id`
  const skills = kept.get(db)
  const rows =
    skills && (skills.isFilled || !columns) && observers.run(undefined, () => db.read(() => skills.current()))
  return rows ? db.asResultOf(sql, [...rows]) : db.all(sql)
}
