import type { SyncStatus } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readMeta } from '#core/foundation/db/database.ts'
import { parseList } from '#core/foundation/db/rows.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import { allSkills } from '#core/kernel/skills/skills.ts'
import { isCardFile } from '#core/features/merging/card-list.ts'
import { releaseRows } from '#core/features/releases/records.ts'
import { Following } from './following.ts'
import { sharableTags } from './format.ts'
import { deletedPresets, syncedChanges } from './incoming.ts'
import { levelOf, SyncMemory } from './memory.ts'
import { hasLocalEdits } from './one-sided.ts'
import { Sharing } from './sharing.ts'
import { readConnection, syncedSkills } from './state.ts'
import { syncTroubleSince } from './trouble.ts'

export const LAST_SYNC = 'sync_last'

/** Makes no network call. */
export function syncStatus(ctx: Context): SyncStatus {
  const connection = readConnection(ctx)
  if (!connection)
    return {
      remote: null,
      share: null,
      follow: 'working',
      followed: [],
      lastSync: null,
      unpushed: [],
      waiting: 0,
    }
  const { url, remote, share } = connection
  const following = new Following(connection.follow)
  const lastSync = Number(readMeta(ctx.db, LAST_SYNC)) || null
  const sharing = new Sharing(ctx, remote, share)
  const rows = new Map(syncedSkills(ctx, remote).map((row) => [row.skill_uid, row]))
  const skills = allSkills(ctx)
  const memory = new SyncMemory(ctx)
  const level = new Set(Object.values(memory.last.resting))
  const unpushed = skills.filter((skill) => {
    const row = rows.get(skill.uid)
    if (!sharing.pushes(skill)) return false
    const tags = JSON.stringify(sharableTags(parseList(skill.tags)))
    if (!row || row.tags !== tags) return true
    if (releaseRows(ctx, skill.uid).some(({ files, at }) => !files && at > (lastSync ?? 0))) return true
    if (level.has(levelOf(row, memory.stampOf(skill.path)))) return false
    return hasLocalEdits(ctx, row, skill, following.followsReleases(row.name) ? isCardFile : undefined)
  })
  const presets = sharing.presets.map(({ name }) => name)
  const followed = skills.flatMap(({ uid, id }) => {
    const row = rows.get(uid)
    return row?.base ? { id, what: following.exceptions.get(row.name) ?? ('default' as const) } : []
  })
  return {
    remote: withoutCredentials(url),
    share: share && 'all' in share ? { all: true } : presets.length > 0 ? { presets } : null,
    ...(sharing.isUnchosen && { unchosen: true }),
    follow: following.usual,
    followed,
    lastSync,
    trouble: syncTroubleSince(ctx, lastSync),
    unpushed: unpushed.map(({ id }) => id),
    waiting: syncedChanges(ctx).length + deletedPresets(ctx).length,
  }
}
