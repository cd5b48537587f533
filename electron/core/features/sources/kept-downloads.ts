// Downloads are kept between runs, so that only what has changed is fetched again.
import { mkdirSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { DAY_MS } from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { entryAt, listFolder } from '#core/foundation/disk/locate.ts'
import { remove } from '#core/foundation/disk/remove.ts'

const KEPT_UNUSED_MS = 90 * DAY_MS

/** The place of what is kept under this name, which now counts as used. Others that have long gone unused are removed. */
export function keptPlaceOf({ paths }: Context, kind: 'sources' | 'sites', name: string): string {
  const folder = join(paths.state, 'cache', kind)
  const place = join(folder, name)
  mkdirSync(folder, { recursive: true })
  if (entryAt(place)) utimesSync(place, new Date(), new Date())
  for (const other of listFolder(folder).map((each) => join(folder, each.name)))
    if (Date.now() - (entryAt(other)?.mtimeMs ?? Infinity) > KEPT_UNUSED_MS) remove(other)
  return place
}
