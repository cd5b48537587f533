// How events become uses. It looks at nothing but the events that it is given.
import type { Flag } from '#core/foundation/db/rows.ts'
import type { Attribution } from './attribution.ts'
import type { EventRow } from './events.ts'
import { isLoad, reconcile } from './reconcile.ts'

export type Evidence = EventRow & { verdict: Flag | null }

export const EVIDENCE =
  'SELECT sm_events.*, good AS verdict FROM sm_events LEFT JOIN sm_verdicts ON event_serial = serial'

/** One skill in one turn. */
export interface TurnUse {
  /** That of its first load. */
  serial: number
  /** The serial of its turn's first event, which orders uses that have the same time. */
  place: number
  uid: string
  tool: string
  cwd: string | null
  at: number
  conversation: string
  /** False if every attempt failed. That is a bad outcome, and adds nothing to the usage count. */
  loaded: boolean
  /** What the agent last said of it; or else, that it loaded and the turn was not interrupted. */
  good: boolean
  /** The agent has said whether it helped. */
  judged: boolean
  typed: boolean
  interrupted: boolean
  /** The events behind it, oldest first. */
  loads: EventRow[]
}

function usesInTurn(events: Evidence[], attribution: Attribution): TurnUse[] {
  const fileOf = (event: EventRow) => attribution.byPlace(event) ?? event.real_path ?? event.path
  const edited = events.filter(({ kind }) => kind === 'edit').map(fileOf)
  const interrupted = events.some(({ kind }) => kind === 'interrupt')
  const commands = events.filter(({ kind, status }) => kind === 'user' && status === 'unconfirmed')
  const loads = events.filter(
    (event) =>
      isLoad(event) &&
      event.status !== 'unconfirmed' &&
      !(event.kind === 'read' && edited.includes(fileOf(event))),
  )

  return [...Map.groupBy(loads, (event) => attribution.skillOf(event))].flatMap(([uid, own]) => {
    const [first] = own
    if (uid === undefined || !first) return []
    const loaded = own.some(({ status }) => status === 'ok')
    const verdict = own.findLast((event) => event.verdict !== null)?.verdict
    const wasTyped = ({ name }: EventRow) =>
      attribution.byName(name) === uid || own.some((event) => event.name === name)
    return {
      serial: first.serial,
      place: (events[0] ?? first).serial,
      uid,
      tool: first.tool,
      cwd: first.cwd,
      at: own.reduce((earliest, { at }) => Math.min(earliest, at), first.at),
      // Until its transcript is read, a hook's event is known only by its turn.
      conversation: `${first.tool} ${first.transcript ?? (first.turn || first.id)}`,
      loaded,
      good: verdict === undefined ? loaded && !interrupted : verdict === 1,
      typed: own.some(({ kind }) => kind === 'user') || commands.some(wasTyped),
      judged: verdict !== undefined,
      interrupted,
      loads: own,
    }
  })
}

/** Give it whole clusters of events. After a change to what it returns, raise `RULES` in references.ts. */
export function usesAmong(stored: Evidence[], attribution: Attribution): TurnUse[] {
  const events = stored.map((event) => ({ ...event })).sort((a, b) => a.serial - b.serial)
  reconcile(events, attribution)
  const turns = Map.groupBy(events, ({ tool, turn }) => `${tool} ${turn}`)
  return [...turns.values()].flatMap((turn) => usesInTurn(turn, attribution))
}
