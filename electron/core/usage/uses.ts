import type { Context } from '../context.ts'
import { Attribution } from './attribution.ts'
import type { EventRow } from './events.ts'

/** One skill in one turn. */
export interface Use {
  uid: string
  tool: string
  at: number
  /** False if every attempt failed. That is a bad outcome, and adds nothing to the usage count. */
  loaded: boolean
  interrupted: boolean
  typed: boolean
  /** Of the first event behind it. */
  serial: number
}

function skillOf(event: EventRow, attribution: Attribution): string | undefined {
  // A guess at a wrong path says nothing about a skill of that name elsewhere.
  const wrongPath = event.status === 'failed' && event.path !== null
  return attribution.byPlace(event) ?? (wrongPath ? undefined : attribution.byName(event.name))
}

function usesInTurn(events: EventRow[], attribution: Attribution): Use[] {
  const fileOf = (event: EventRow) => attribution.byPlace(event) ?? event.real_path ?? event.path
  const edited = events.filter(({ kind }) => kind === 'edit').map(fileOf)
  const interrupted = events.some(({ kind }) => kind === 'interrupt')
  const commands = events.filter(({ status }) => status === 'unconfirmed')
  const uses = new Map<string, Use>()

  for (const event of events) {
    const { kind, status, tool, at, serial } = event
    if (kind === 'edit' || kind === 'interrupt' || status === 'unconfirmed') continue
    if (kind === 'read' && edited.includes(fileOf(event))) continue
    const uid = skillOf(event, attribution)
    if (uid === undefined) continue
    const use = uses.get(uid) ?? { uid, tool, at, loaded: false, interrupted, typed: false, serial }
    use.at = Math.min(use.at, at)
    use.loaded ||= status === 'ok'
    use.typed ||=
      kind === 'user' || commands.some(({ name }) => name === event.name || attribution.byName(name) === uid)
    uses.set(uid, use)
  }
  return [...uses.values()]
}

function usesAmong(events: EventRow[], attribution: Attribution): Use[] {
  const turns = Map.groupBy(events, ({ tool, turn }) => `${tool} ${turn}`)
  return [...turns.values()].flatMap((turn) => usesInTurn(turn, attribution))
}

const EVENTS = 'SELECT serial, tool, turn, kind, status, name, path, real_path, skill_uid, at FROM sm_events'

export const allUses = (ctx: Context, attribution: Attribution): Use[] =>
  usesAmong(ctx.db.all<EventRow>(`${EVENTS} ORDER BY serial`), attribution)

export const lastSerial = (ctx: Context): number =>
  ctx.db.get<{ serial: number | null }>('SELECT max(serial) AS serial FROM sm_events')?.serial ?? 0

/** How many uses of known skills began with an event stored after `serial`. */
export function countUsesAfter(ctx: Context, serial: number): number {
  if (lastSerial(ctx) === serial) return 0
  const events = ctx.db.all<EventRow>(
    `${EVENTS} WHERE turn IN (SELECT turn FROM sm_events WHERE serial > ?) ORDER BY serial`,
    serial,
  )
  return usesAmong(events, new Attribution(ctx)).filter((use) => use.loaded && use.serial > serial).length
}
