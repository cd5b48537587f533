import type { SyncStatus } from '#shared/model/sources.ts'
import type { Context } from '../context.ts'
import type { ManifestEntry } from '../disk/tree.ts'
import { survivingManifest } from '../history/iterations.ts'
import { repositoryKey } from '../sources/address.ts'
import type { Tables } from '../storage/rows.ts'
import type { Credit } from './credits.ts'
import type { SkillMeta } from './format.ts'

export type Share = SyncStatus['share']
export type SyncedSkill = Tables['sm_synced_skills']
export type SyncedPreset = Tables['sm_synced_presets']

/** The remote's side of a change that waits in Review. */
export interface Waiting {
  /** A manifest's key, or `null` if the remote has deleted the skill. */
  theirs: string | null
  revision: string | null
  meta: SkillMeta | null
  credit: Credit | null
}

export const CONNECTION = { id: 1 }

export interface Connection {
  url: string
  /** What rows are filed under: the same for every spelling of the URL. */
  remote: string
  share: Share
  pushes: number
}

export function readConnection(ctx: Context): Connection | undefined {
  const row = ctx.db.get<Tables['sm_sync']>('SELECT * FROM sm_sync')
  return (
    row && {
      url: row.url,
      remote: repositoryKey(row.url),
      share: JSON.parse(row.share ?? 'null') as Share,
      pushes: row.pushes,
    }
  )
}

export const syncedSkills = (ctx: Context, remote: string): SyncedSkill[] =>
  ctx.db.all('SELECT * FROM sm_synced_skills WHERE remote = ? ORDER BY name', remote)

export const syncedPresets = (ctx: Context, remote: string): SyncedPreset[] =>
  ctx.db.all('SELECT * FROM sm_synced_presets WHERE remote = ? ORDER BY name', remote)

export const neverSynced = (remote: string, name: string): SyncedSkill => ({
  remote,
  name,
  skill_uid: null,
  base: null,
  revision: null,
  tags: '[]',
  iteration: 0,
  waiting: null,
  declined: '[]',
})

export const baseOf = (ctx: Context, { base }: SyncedSkill): ManifestEntry[] | null =>
  base === null ? null : survivingManifest(ctx, base)

export const waitingOf = ({ waiting }: SyncedSkill): Waiting | null =>
  JSON.parse(waiting ?? 'null') as Waiting | null

/** What either side added is in, and what either side removed is out. */
export function mergeSets(base: string[], mine: string[], theirs: string[]): string[] {
  const kept = new Set(mine).intersection(new Set(theirs))
  return [...new Set([...mine, ...theirs]).difference(new Set(base)).union(kept)].sort()
}
