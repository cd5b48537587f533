// What went wrong after a skill was loaded: corrections and failed commands. Only their places are stored, never their words.
import type { Context } from '#core/foundation/context/context.ts'
import { flag, type Flag } from '#core/foundation/db/rows.ts'
import type { PlacedTurn } from './conversation.ts'

export interface Trouble {
  /** The ids of its turn, and of the load that it followed. */
  id: string
  load: string
  kind: 'correction' | 'failure'
  /** The key of a correction's suggested card. */
  lesson: string | null
  /** It is a correction, and this was the last skill to be loaded. */
  spoilsUse: boolean
  place: Pick<PlacedTurn, 'from' | 'to'>
}

export interface TroubleRow extends Omit<Trouble, 'spoilsUse' | 'place'> {
  tool: string
  spoils_use: Flag
  path: string
  place: string
}

/** Starts a key in `sm_settled`. The key of a suggestion that was turned down follows. */
export const NOT_A_CORRECTION = 'not a correction '

export const turnedDown = ({ db }: Context): Set<string> =>
  new Set(
    db
      .all<{ key: string }>(`SELECT key FROM sm_settled WHERE key GLOB '${NOT_A_CORRECTION}*'`)
      .map(({ key }) => key.slice(NOT_A_CORRECTION.length)),
  )

interface ReadPart {
  tool: string
  path: string
  /** The ids of the loads. */
  loads: string[]
  troubles: Trouble[]
  /** The ids of prompts that are no corrections. One may have looked like one before the agent answered it. */
  harmless: string[]
}

const KEEP_LOAD = `INSERT INTO sm_read_loads VALUES (?, ?, ?)
  ON CONFLICT DO UPDATE SET path = excluded.path WHERE path <> excluded.path`
const KEEP_TROUBLE = `INSERT INTO sm_troubles VALUES (?, ?, ?, ?, ?, ?, ?, ?)
  ON CONFLICT DO UPDATE SET path = excluded.path, place = excluded.place
  WHERE path <> excluded.path OR place <> excluded.place`

export function recordTroubles({ db }: Context, { tool, path, loads, troubles, harmless }: ReadPart): void {
  if (loads.length === 0) return
  db.write(() => {
    for (const id of loads) db.run(KEEP_LOAD, tool, id, path)
    for (const id of harmless)
      db.run("DELETE FROM sm_troubles WHERE tool = ? AND id = ? AND kind = 'correction'", tool, id)
    for (const { id, load, kind, lesson, spoilsUse, place } of troubles)
      db.run(KEEP_TROUBLE, tool, id, load, kind, lesson, flag(spoilsUse), path, JSON.stringify(place))
  })
}

/** Makes a correction stand or fall with an earlier one that it repeats. */
export const markRepeat = ({ db }: Context, lesson: string, earlier: string): unknown =>
  db.run('UPDATE sm_troubles SET lesson = ? WHERE lesson = ?', earlier, lesson)

const CORRECTIONS = `FROM sm_troubles WHERE kind = 'correction' AND spoils_use
  AND NOT EXISTS (SELECT 1 FROM sm_settled WHERE key = '${NOT_A_CORRECTION}' || lesson)`

export const wasCorrected = (db: Context['db'], { tool, id }: { tool: string; id: string }): boolean =>
  db.get(`SELECT 1 ${CORRECTIONS} AND tool = ? AND load = ?`, tool, id) !== undefined

/** The loads that a correction followed, each as its tool and id. */
export const correctedLoads = ({ db }: Context): Set<string> =>
  new Set(db.all<{ key: string }>(`SELECT tool || ' ' || load AS key ${CORRECTIONS}`).map(({ key }) => key))

export const forgetTroubles = ({ db }: Context): void =>
  db.write(() => db.exec('DELETE FROM sm_troubles; DELETE FROM sm_read_loads'))
