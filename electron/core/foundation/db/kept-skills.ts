// Nearly every query of the window goes through all skills, and reading 10,000 rows takes longer than a frame.
// So its process keeps them, and reads again only those that the triggers have logged.
import { isDeepStrictEqual } from 'node:util'
import type { Database } from './database.ts'
import type { SkillRow } from './rows.ts'
import { derivations, kept, ONE_SKILL } from './select-skills.ts'
import { lastSkillWrite, skillsWrittenSince, type SkillWrite } from './stamps.ts'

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

export class KeptSkills {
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
    const isInPlace = written && moved.length === 0
    const isUnchanged = (column: keyof SkillRow): boolean =>
      outdated.values().every((row) => !row || row[column] === this.byUid.get(row.uid)?.[column])
    const derived = [...((isInPlace && derivations.get(this.#inOrder)) || [])]
    const rows = isInPlace
      ? this.#inOrder.map((row) => (outdated.has(row) ? this.byUid.get(row.uid) : row))
      : this.#uids().map((uid) => this.byUid.get(uid))
    this.#inOrder = rows.filter((row) => row !== undefined)
    derivations.set(this.#inOrder, new Map(derived.filter(([, { columns }]) => columns.every(isUnchanged))))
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

/** For a process that lives long. It takes effect when all skills are next read. */
export function keepSkills(db: Database): void {
  if (!kept.has(db)) kept.set(db, new KeptSkills(db))
}
