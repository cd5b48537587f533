import type { Context } from '#core/foundation/context/context.ts'
import { keptSkillFinder, selectSkills } from '#core/foundation/db/select-skills.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { allSkills, byUid, skillByUid } from './skills.ts'

/** Beyond this many, and this share of the library, reading all at once is quicker. */
const MOST_READ_SINGLY = { count: 150, share: 0.2 }

/** Every skill by uid, each read when it is first needed. A plan edits it as it goes. */
export class SkillLookup {
  readonly #ctx: Context
  /** In both, `undefined` stands for a uid that has no skill. */
  readonly #read = new Map<string, SkillRow | undefined>()
  readonly #edits = new Map<string, SkillRow | undefined>()
  #findKept: ReturnType<typeof keptSkillFinder>
  #total: number | undefined
  #all: Map<string, SkillRow> | undefined

  constructor(ctx: Context) {
    this.#ctx = ctx
  }

  #readAll(): Map<string, SkillRow> {
    if (this.#all) return this.#all
    this.#all = byUid(allSkills(this.#ctx))
    // Callers tell rows apart by identity.
    for (const row of this.#read.values()) if (row) this.#all.set(row.uid, row)
    return this.#all
  }

  #hasReadMany(): boolean {
    if (this.#read.size <= MOST_READ_SINGLY.count) return false
    this.#total ??= this.#ctx.db.get<{ total: number }>('SELECT count(*) AS total FROM sm_skills')?.total ?? 0
    return this.#read.size > MOST_READ_SINGLY.share * this.#total
  }

  #edited<Row extends Pick<SkillRow, 'uid'>>(rows: readonly Row[]): readonly (Row | SkillRow)[] {
    if (this.#edits.size === 0) return rows
    const edited: Map<string, Row | SkillRow | undefined> = byUid(rows)
    for (const [uid, row] of this.#edits) edited.set(uid, row)
    return [...edited.values()].filter((row) => row !== undefined)
  }

  /** As it is in the database, whatever the plan does to it. */
  stored(uid: string): SkillRow | undefined {
    if (this.#read.size === 0 && !this.#all) this.#findKept = keptSkillFinder(this.#ctx.db)
    if (this.#all || (!this.#findKept && this.#hasReadMany())) return this.#readAll().get(uid)
    if (!this.#read.has(uid))
      this.#read.set(uid, this.#findKept ? this.#findKept(uid) : skillByUid(this.#ctx, uid))
    return this.#read.get(uid)
  }

  get(uid: string): SkillRow | undefined {
    return this.#edits.has(uid) ? this.#edits.get(uid) : this.stored(uid)
  }

  has(uid: string): boolean {
    return this.get(uid) !== undefined
  }

  set(uid: string, row: SkillRow): void {
    this.#edits.set(uid, row)
  }

  delete(uid: string): void {
    this.#edits.set(uid, undefined)
  }

  values(): ArrayIterator<SkillRow> {
    return this.#edited([...this.#readAll().values()]).values()
  }

  /** Much quicker than `values`, for going through all skills to choose a few. */
  select<Column extends keyof SkillRow>(
    columns: readonly Column[],
  ): readonly Pick<SkillRow, Column | 'uid'>[] {
    return this.#all ? [...this.values()] : this.#edited(selectSkills(this.#ctx.db, ['uid', ...columns]))
  }
}
