import { join } from 'node:path'
import type { Manifest } from '#shared/model/runnable.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isReadable, stampOf, targetAt } from '#core/foundation/disk/locate.ts'
import { CONFIG_FILE, EXECUTOR_FILE, MANIFEST_FILE } from './stored.ts'

export interface ManifestReading {
  stamp: string
  manifest: Manifest | null
}

export function manifestStampIn(folder: string): string | undefined {
  const stamps = [MANIFEST_FILE, CONFIG_FILE, EXECUTOR_FILE].flatMap((name) => {
    const file = join(folder, name)
    const stats = targetAt(file)
    return stats && isReadable(file) ? stampOf(stats) : []
  })
  return stamps.join(' ') || undefined
}

export function keepManifest(ctx: Context, uid: string, reading: ManifestReading | null): void {
  if (!reading) return void ctx.db.run('DELETE FROM sm_manifests WHERE skill_uid = ?', uid)
  const json = reading.manifest && JSON.stringify(reading.manifest)
  ctx.db.run('INSERT OR REPLACE INTO sm_manifests VALUES (?, ?, ?)', uid, reading.stamp, json)
}

export function hasChangedManifest({ db }: Context, { uid, path }: { uid: string; path: string }): boolean {
  const kept = db.get<{ stamp: string }>('SELECT stamp FROM sm_manifests WHERE skill_uid = ?', uid)
  return kept !== undefined && kept.stamp !== manifestStampIn(path)
}

/**
 * The uids of the skills whose manifest has changed since it was read. The migration lists every skill with an
 * empty stamp, so that each is looked at once; those that have no manifest are then deleted here.
 */
export function changedManifests(ctx: Context): Set<string> {
  const rows = ctx.db
    .all<{ uid: string; path: string; stamp: string }>(
      'SELECT uid, path, stamp FROM sm_manifests CROSS JOIN sm_skills ON uid = skill_uid',
    )
    .map((row) => ({ ...row, now: manifestStampIn(row.path) }))
  const gone = rows.filter(({ now }) => !now)
  if (gone.length > 0) ctx.db.write(() => gone.forEach(({ uid }) => keepManifest(ctx, uid, null)))
  return new Set(rows.filter(({ now, stamp }) => now && now !== stamp).map(({ uid }) => uid))
}
