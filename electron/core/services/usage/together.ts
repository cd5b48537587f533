// In how many conversations each two skills were both loaded. A skill paired with itself has its own number.
import type { Database } from '#core/foundation/db/database.ts'

/** A conversation that loads more is going through the library, and says nothing of any pair. */
const MAX_SKILLS_AT_ONCE = 20

const SKILLS_IN = `SELECT DISTINCT uid FROM sm_uses WHERE loaded AND conversation = ? ORDER BY uid LIMIT ${MAX_SKILLS_AT_ONCE + 1}`
const ADD = `INSERT INTO sm_use_pairs VALUES (?, ?, ?)
  ON CONFLICT DO UPDATE SET conversations = conversations + excluded.conversations`

/** Use one within a write transaction. */
export class PairCounter {
  readonly #db: Database
  readonly #changing = new Set<string>()
  readonly #changes = new Map<string, Map<string, number>>()

  constructor(db: Database) {
    this.#db = db
  }

  #add(conversation: string, count: 1 | -1): void {
    const uids = this.#db.all<{ uid: string }>(SKILLS_IN, conversation).map(({ uid }) => uid)
    if (uids.length > MAX_SKILLS_AT_ONCE) return
    for (const [index, first] of uids.entries()) {
      const own = this.#changes.get(first) ?? new Map<string, number>()
      this.#changes.set(first, own)
      for (const second of uids.slice(index)) own.set(second, (own.get(second) ?? 0) + count)
    }
  }

  /** Call it before a use of the conversation is stored or deleted. */
  beforeChange(conversation: string): void {
    if (!this.#changing.has(conversation)) this.#add(conversation, -1)
    this.#changing.add(conversation)
  }

  save(): void {
    for (const conversation of this.#changing) this.#add(conversation, 1)
    const drop = 'DELETE FROM sm_use_pairs WHERE first = ? AND second = ? AND conversations = 0'
    for (const [first, own] of this.#changes) {
      for (const [second, change] of own) {
        if (change !== 0) this.#db.run(ADD, first, second, change)
        if (change < 0) this.#db.run(drop, first, second)
      }
    }
  }
}
