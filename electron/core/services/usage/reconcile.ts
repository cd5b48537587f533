// Two kinds of report lack the id that the client gives the same act in its own records: our MCP server's, and a
// hook's report of a typed command. They stand in for that record, and move into its turn once it is there.
import type { Attribution } from './attribution.ts'
import type { EventRow } from './events.ts'

/** The tool of an MCP client that we do not know. */
const UNKNOWN_TOOL = 'other'

/** How far apart two reports of one act can be dated. */
const SAME_ACT_MS = 2 * 60_000

/** With no turn to go by, loads this close together are taken to be in one. */
export const SAME_TURN_MS = 5 * 60_000

export const servedId = (callId: string): string => `${callId}:served`
export const callIdOf = (id: string): string => id.replace(/:served$/, '')

export const mayBeSameTool = (a: string, b: string): boolean =>
  a === b || a === UNKNOWN_TOOL || b === UNKNOWN_TOOL

export const isLoad = ({ kind }: EventRow): boolean => kind !== 'edit' && kind !== 'interrupt'

export const isStandIn = ({ kind, transcript }: EventRow): boolean =>
  kind === 'served' || (kind === 'user' && transcript === null)

const distance = (a: EventRow, b: EventRow): number => Math.abs(a.at - b.at)

function nearest(event: EventRow, others: EventRow[]): EventRow | undefined {
  return others.toSorted((a, b) => distance(a, event) - distance(b, event))[0]
}

function mayBeSameAct(standIn: EventRow, record: EventRow): boolean {
  if (record.kind !== (standIn.kind === 'served' ? 'mcp' : 'user')) return false
  // A call whose result is not on record is dated by its file, which may have grown for hours since.
  const late = record.status === 'unconfirmed' && record.kind === 'mcp' && record.at > standIn.at
  return mayBeSameTool(standIn.tool, record.tool) && (late || distance(standIn, record) <= SAME_ACT_MS)
}

function join(standIn: EventRow, record: EventRow): void {
  standIn.tool = record.tool
  standIn.turn = record.turn
  if (standIn.kind !== 'served') return
  // The client knows the turn, and the server knows which skill it was and that it loaded.
  record.skill_uid = standIn.skill_uid
  record.status = standIn.status
  standIn.cwd = record.cwd ?? standIn.cwd
}

/** Pairs one skill's stand-ins with records, one to one: in the same turn, or else the nearest in time. */
function pair(standIns: EventRow[], records: EventRow[]): void {
  const free = new Set(records)
  const byTurn = Map.groupBy(records, ({ turn }) => turn)
  const take = (standIn: EventRow, among: Iterable<EventRow>): boolean => {
    const record = nearest(
      standIn,
      [...among].filter((each) => free.has(each) && mayBeSameAct(standIn, each)),
    )
    if (record) join(standIn, record)
    return record !== undefined && free.delete(record)
  }
  const left = standIns.filter((standIn) => !take(standIn, byTurn.get(standIn.turn) ?? []))
  for (const standIn of left.toReversed()) take(standIn, free)
}

function assignMissingTurns(events: EventRow[]): void {
  for (const load of events.filter(({ turn }) => turn === '')) {
    const neighbour = nearest(
      load,
      events.filter(
        (other) =>
          distance(other, load) <= SAME_TURN_MS &&
          other.turn !== '' &&
          (other.tool === load.tool || (load.tool === UNKNOWN_TOOL && other.cwd === load.cwd)),
      ),
    )
    load.tool = neighbour?.tool ?? load.tool
    load.turn = neighbour?.turn ?? load.id
  }
}

/** The server's reports that name the client's call. */
export function pairsById(events: EventRow[]): [standIn: EventRow, record: EventRow][] {
  const calls = new Map(
    events.flatMap((event) => (event.kind === 'mcp' ? [[servedId(event.id), event]] : [])),
  )
  return events.filter(isStandIn).flatMap((standIn) => {
    const record = calls.get(standIn.id)
    return record && mayBeSameTool(standIn.tool, record.tool) ? [[standIn, record]] : []
  })
}

/**
 * Gives each stand-in its turn, in place. Its result is never written to the events, so the order of arrival cannot
 * matter. A new way for one event to bear on another needs a tie in clusters.ts.
 */
export function reconcile(events: EventRow[], attribution: Attribution): void {
  const pairs = pairsById(events)
  for (const [standIn, record] of pairs) join(standIn, record)
  const paired = new Set(pairs.flat())

  const loads = events.filter(isLoad)
  for (const [uid, ofSkill] of Map.groupBy(loads, (event) => attribution.skillOf(event))) {
    if (uid === undefined) continue
    const open = ofSkill.filter((event) => !paired.has(event))
    pair(
      open.filter(isStandIn),
      open.filter((event) => !isStandIn(event) && (event.kind === 'mcp' || event.kind === 'user')),
    )
    assignMissingTurns(ofSkill.filter(({ status }) => status === 'ok'))
  }
}
