import type { Context } from '#core/foundation/context/context.ts'
import type { Flag, RatingRow } from '#core/foundation/db/rows.ts'
import { Attribution } from './attribution.ts'
import type { EventRow } from './events.ts'
import { reconcile } from './reconcile.ts'
import { correctedLoads } from './troubles.ts'

/** One skill in one turn. */
export interface Use {
  uid: string
  tool: string
  cwd: string | null
  at: number
  /** False if every attempt failed. That is a bad outcome, and adds nothing to the usage count. */
  loaded: boolean
  /** False if it was `corrected`; or else what the agent last said of it; or else, that it loaded and the turn was not interrupted. */
  good: boolean
  /** The agent has said whether it helped. */
  judged: boolean
  /** The person corrected the agent afterwards, and has not rated this use. */
  corrected: boolean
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
      corrected: false,
      loads: own,
    }
  })
}

const EVIDENCE = `
  SELECT sm_events.*, good AS verdict FROM sm_events LEFT JOIN sm_verdicts ON event_serial = serial ORDER BY serial`

/** A rating is about the latest use before it, and speaks for that use in place of a correction. */
function markCorrected(ctx: Context, uses: Use[], corrected: Set<string>): void {
  const ratings = Map.groupBy(ctx.db.all<RatingRow>('SELECT * FROM sm_ratings'), (row) => row.skill_uid)
  for (const [uid, own] of Map.groupBy(uses, (use) => use.uid)) {
    own.sort((a, b) => a.at - b.at)
    const rated = new Set(ratings.get(uid)?.map(({ at }) => own.findLast((use) => use.at <= at)))
    for (const use of own)
      if (!rated.has(use) && use.loads.some(({ tool, id }) => corrected.has(`${tool} ${id}`)))
        Object.assign(use, { corrected: true, good: false })
  }
}

export function allUses(ctx: Context, attribution = new Attribution(ctx)): Use[] {
  const events = ctx.db.all<Evidence>(EVIDENCE)
  reconcile(events, attribution)
  const turns = Map.groupBy(events, ({ tool, turn }) => `${tool} ${turn}`)
  const uses = [...turns.values()].flatMap((turn) => usesInTurn(turn, attribution))
  const corrected = correctedLoads(ctx)
  if (corrected.size > 0) markCorrected(ctx, uses, corrected)
  return uses
}

export const lastSerial = (ctx: Context): number =>
  ctx.db.get<{ serial: number | null }>('SELECT max(serial) AS serial FROM sm_events')?.serial ?? 0

/** How many uses of known skills began with an event stored after `serial`. */
export function countUsesAfter(ctx: Context, serial: number): number {
  if (lastSerial(ctx) === serial) return 0
  return allUses(ctx).filter(({ loaded, loads }) => loaded && loads.every((each) => each.serial > serial))
    .length
}
