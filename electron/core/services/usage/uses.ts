import type { Context } from '#core/foundation/context/context.ts'
import type { Flag } from '#core/foundation/db/rows.ts'
import { Attribution } from './attribution.ts'
import type { EventRow } from './events.ts'
import { reconcile } from './reconcile.ts'

/** One skill in one turn. */
export interface Use {
  uid: string
  tool: string
  cwd: string | null
  at: number
  /** False if every attempt failed. That is a bad outcome, and adds nothing to the usage count. */
  loaded: boolean
  /** What the agent last said of it; or else, that it loaded and the turn was not interrupted. */
  good: boolean
  /** The agent has said whether it helped. */
  judged: boolean
  typed: boolean
  /** The events behind it, oldest first. */
  loads: EventRow[]
}

type Evidence = EventRow & { verdict: Flag | null }

function usesInTurn(events: Evidence[], attribution: Attribution): Use[] {
  const fileOf = (event: EventRow) => attribution.byPlace(event) ?? event.real_path ?? event.path
  const edited = events.filter(({ kind }) => kind === 'edit').map(fileOf)
  const interrupted = events.some(({ kind }) => kind === 'interrupt')
  const commands = events.filter(({ kind, status }) => kind === 'user' && status === 'unconfirmed')
  const loads = events.filter(
    (event) =>
      event.kind !== 'edit' &&
      event.kind !== 'interrupt' &&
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
      uid,
      tool: first.tool,
      cwd: first.cwd,
      at: own.reduce((earliest, { at }) => Math.min(earliest, at), first.at),
      loaded,
      good: verdict === undefined ? loaded && !interrupted : verdict === 1,
      typed: own.some(({ kind }) => kind === 'user') || commands.some(wasTyped),
      judged: verdict !== undefined,
      loads: own,
    }
  })
}

const EVIDENCE = `
  SELECT sm_events.*, good AS verdict FROM sm_events LEFT JOIN sm_verdicts ON event_serial = serial ORDER BY serial`

export function allUses(ctx: Context, attribution = new Attribution(ctx)): Use[] {
  const events = ctx.db.all<Evidence>(EVIDENCE)
  reconcile(events, attribution)
  const turns = Map.groupBy(events, ({ tool, turn }) => `${tool} ${turn}`)
  return [...turns.values()].flatMap((turn) => usesInTurn(turn, attribution))
}

export const lastSerial = (ctx: Context): number =>
  ctx.db.get<{ serial: number | null }>('SELECT max(serial) AS serial FROM sm_events')?.serial ?? 0

/** How many uses of known skills began with an event stored after `serial`. */
export function countUsesAfter(ctx: Context, serial: number): number {
  if (lastSerial(ctx) === serial) return 0
  return allUses(ctx).filter(({ loaded, loads }) => loaded && loads.every((each) => each.serial > serial))
    .length
}
