// A cluster is a set of events whose uses depend on no other event. Mostly it is one turn. Each tie here stands for
// a way in which turns.ts and reconcile.ts let one event bear on another, and holds in both directions.
import type { Database } from '#core/foundation/db/database.ts'
import type { Attribution } from './attribution.ts'
import { callIdOf, isLoad, isStandIn, pairsById, SAME_TURN_MS, servedId } from './reconcile.ts'
import { EVIDENCE, type Evidence } from './turns.ts'

/** It may belong to another turn than the one that it names. */
const isLoose = (event: Evidence): boolean => isStandIn(event) || event.turn === ''
const LOOSE = "(kind = 'served' OR turn = '' OR (kind = 'user' AND transcript IS NULL))"

const isUnanswered = ({ kind, status }: Evidence): boolean => kind === 'mcp' && status === 'unconfirmed'
const UNANSWERED = "kind = 'mcp' AND status = 'unconfirmed'"

/** A load that succeeded is given a turn. The other events that have none are taken to be in one. */
const staysTurnless = (event: Evidence): boolean =>
  event.turn === '' && !(isLoad(event) && event.status === 'ok')

type BySkill = Map<string | undefined, Evidence[]>

/** Use one within a transaction, and then drop it. It gives each cluster once. */
export class Clusters {
  readonly #db: Database
  readonly #attribution: Attribution
  readonly #seen = new Set<number>()
  readonly #turns = new Set<string>()
  readonly #groups = new Map<string, BySkill>()
  readonly #bySerial: Map<number, Evidence>
  readonly #byTurn: Map<string, Evidence[]>

  /** The turns of the events that will be `asked` about are read at once, which is far quicker than one by one. */
  constructor(db: Database, attribution: Attribution, asked: number[]) {
    this.#db = db
    this.#attribution = attribution
    const turns = "SELECT turn FROM json_each(?) CROSS JOIN sm_events ON serial = value WHERE turn <> ''"
    const events = this.#events(`turn IN (${turns})`, JSON.stringify(asked))
    this.#bySerial = new Map(events.map((event) => [event.serial, event]))
    this.#byTurn = Map.groupBy(events, ({ turn }) => turn)
  }

  #events(where: string, ...parameters: (string | number)[]): Evidence[] {
    return this.#db.all(`${EVIDENCE} WHERE ${where}`, ...parameters)
  }

  #inTurn(event: Evidence): Evidence[] {
    const { turn } = event
    if (this.#turns.has(turn) || (turn === '' && !staysTurnless(event))) return []
    this.#turns.add(turn)
    const events = this.#byTurn.get(turn) ?? this.#events('turn = ?', turn)
    return turn === '' ? events.filter(staysTurnless) : events
  }

  #ofSameCall({ kind, id }: Evidence): Evidence[] {
    if (kind !== 'mcp' && kind !== 'served') return []
    const call = kind === 'mcp' ? id : callIdOf(id)
    return this.#events("kind IN ('mcp', 'served') AND id IN (?, ?) ORDER BY serial", call, servedId(call))
  }

  /** The server's report of the same call, or the call that the server reported. */
  #pairOf(event: Evidence) {
    return pairsById(this.#ofSameCall(event)).findLast((pair) =>
      pair.some(({ serial }) => serial === event.serial),
    )
  }

  #skillOf(event: Evidence): string | undefined {
    if (!isLoad(event)) return undefined
    const [{ skill_uid, status }] = (event.kind === 'mcp' && this.#pairOf(event)) || [event]
    return this.#attribution.skillOf({ ...event, skill_uid, status })
  }

  #bySkill(key: string, read: () => Evidence[]): BySkill {
    const groups = this.#groups.get(key) ?? Map.groupBy(read(), (event) => this.#skillOf(event))
    this.#groups.set(key, groups)
    return groups
  }

  /** Time is cut into periods, so that a burst of loads is looked through once and not once for each. */
  #closeInTime(event: Evidence, skill: string): Evidence[] {
    const own = Math.floor(event.at / SAME_TURN_MS)
    const where = `at >= ? AND at < ?${isLoose(event) ? '' : ` AND ${LOOSE}`}`
    return [own - 1, own, own + 1].flatMap((period) => {
      const read = () => this.#events(where, period * SAME_TURN_MS, (period + 1) * SAME_TURN_MS)
      return (
        this.#bySkill(`${period} ${isLoose(event)}`, read)
          .get(skill)
          ?.splice(0) ?? []
      )
    })
  }

  /** A call with no result on record may be dated any time after the server's report of it. */
  #datedLate(event: Evidence, skill: string): Evidence[] {
    const isServed = event.kind === 'served'
    if (!(isServed || isUnanswered(event)) || this.#pairOf(event)) return []
    if (isServed && !this.#db.get(`SELECT 1 FROM sm_events WHERE ${UNANSWERED} AND at > ?`, event.at))
      return []
    const where = isServed ? UNANSWERED : `kind = 'served' AND ${LOOSE}`
    const others = this.#bySkill(where, () => this.#events(where).filter((each) => !this.#pairOf(each)))
    return others.get(skill)?.filter(({ at }) => (isServed ? at > event.at : at < event.at)) ?? []
  }

  /** Empty if the event is gone, or its cluster has been given already. */
  around(serial: number): Evidence[] {
    const cluster: Evidence[] = []
    const add = (events: Evidence[]): void => {
      for (const event of events) {
        if (!this.#seen.has(event.serial)) cluster.push(event)
        this.#seen.add(event.serial)
      }
    }
    const known = this.#bySerial.get(serial)
    add(known ? [known] : this.#events('serial = ?', serial))
    // It grows during the loop.
    for (const event of cluster) {
      add(this.#inTurn(event))
      add(this.#ofSameCall(event))
      const skill = this.#skillOf(event)
      if (skill === undefined) continue
      add(this.#closeInTime(event, skill))
      add(this.#datedLate(event, skill))
    }
    return cluster
  }
}
