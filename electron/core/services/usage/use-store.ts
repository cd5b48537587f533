import type { Database } from '#core/foundation/db/database.ts'
import { flag, type Flag } from '#core/foundation/db/rows.ts'
import type { Attribution } from './attribution.ts'
import { referenceId } from './references.ts'
import { PairCounter } from './together.ts'
import { wasCorrected } from './troubles.ts'
import { usesAmong, type Evidence, type TurnUse } from './turns.ts'

/** Each event of a cluster, with the use that it begins, if any. */
const MEMBERS = `SELECT serial, uid, tool, conversation, good AND NOT troubled AS isGood
  FROM sm_counted LEFT JOIN sm_uses USING (serial) WHERE cluster = (SELECT cluster FROM sm_counted WHERE serial = ?)`
type Member = Pick<TurnUse, 'serial' | 'tool' | 'conversation'> & { uid: string | null; isGood: Flag }

const ADD_USE = 'INSERT INTO sm_uses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)'
const ADD_TO_TOTAL = `INSERT INTO sm_use_totals VALUES (@uid, @tool, @good, @bad)
  ON CONFLICT DO UPDATE SET good = good + excluded.good, bad = bad + excluded.bad`
const DROP_EMPTY_TOTAL = 'DELETE FROM sm_use_totals WHERE uid = ? AND tool = ? AND good + bad = 0'

/** Writes the uses of clusters, and the sums that follow from them. Use one within a write transaction. */
export class UseStore {
  readonly #db: Database
  readonly #attribution: Attribution
  readonly #pairs: PairCounter
  readonly #totals = new Map<string, { uid: string; tool: string; good: number; bad: number }>()

  constructor(db: Database, attribution: Attribution) {
    this.#db = db
    this.#attribution = attribution
    this.#pairs = new PairCounter(db)
  }

  #addToTotal(uid: string, tool: string, isGood: boolean, count: 1 | -1): void {
    const total = this.#totals.get(`${uid} ${tool}`) ?? { uid, tool, good: 0, bad: 0 }
    total[isGood ? 'good' : 'bad'] += count
    this.#totals.set(`${uid} ${tool}`, total)
  }

  /** Deletes what was stored for the cluster that an event was in, and returns the serials of its events. */
  takeBackAround(event: number): number[] {
    return this.#db.all<Member>(MEMBERS, event).map(({ serial, uid, tool, conversation, isGood }) => {
      this.#db.run('DELETE FROM sm_counted WHERE serial = ?', serial)
      if (uid === null) return serial
      this.#pairs.beforeChange(conversation)
      this.#db.run('DELETE FROM sm_uses WHERE serial = ?', serial)
      this.#addToTotal(uid, tool, isGood === 1, -1)
      return serial
    })
  }

  /** `cluster` is the serial of any of the events. */
  add(cluster: number, events: Evidence[]): void {
    const db = this.#db
    for (const event of events) {
      const reference = referenceId(db, event, this.#attribution)
      db.run('INSERT INTO sm_counted VALUES (?, ?, ?, ?)', event.serial, cluster, reference, event.at)
    }
    for (const use of usesAmong(events, this.#attribution)) {
      const { serial, uid, tool, cwd, at, place, conversation, good } = use
      const troubled = use.loads.some((load) => wasCorrected(db, load))
      const flags = [use.loaded, good, use.judged, use.typed, use.interrupted, troubled].map(flag)
      this.#pairs.beforeChange(conversation)
      db.run(ADD_USE, serial, uid, tool, cwd, at, place, conversation, ...flags)
      this.#addToTotal(uid, tool, good && !troubled, 1)
    }
  }

  finish(): void {
    this.#pairs.save()
    for (const total of this.#totals.values()) {
      this.#db.run(ADD_TO_TOTAL, total)
      this.#db.run(DROP_EMPTY_TOTAL, total.uid, total.tool)
    }
  }
}
