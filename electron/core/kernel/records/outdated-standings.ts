// A changed text changes how rare each word is, and so every skill's uniqueness. That is measured when it is next needed.
import type { LightContext } from '#core/foundation/context/context.ts'
import { deleteMeta, readMeta, writeMeta } from '#core/foundation/db/database.ts'

const KEY = 'standings_outdated'

export const areStandingsOutdated = ({ db }: Pick<LightContext, 'db'>): boolean =>
  readMeta(db, KEY) !== undefined

export function markStandings(ctx: Pick<LightContext, 'db'>, state: 'outdated' | 'current'): void {
  if (areStandingsOutdated(ctx) === (state === 'outdated')) return
  if (state === 'outdated') writeMeta(ctx.db, KEY, 'yes')
  else deleteMeta(ctx.db, KEY)
}
