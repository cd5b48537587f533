import { fold } from '#shared/fold.ts'
import type { Followed } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Tables } from '#core/foundation/db/rows.ts'
import type { Tree } from '#core/foundation/trees/tree.ts'
import { survivingManifest } from '#core/kernel/history/iterations.ts'
import type { ReceivedRelease } from '#core/features/releases/records.ts'
import { repositoryKey } from '#core/kernel/skills/origin.ts'
import { findPreset } from '#core/features/targets/resolve-presets.ts'
import type { Credit } from './credits.ts'
import { skillFolder, type Place, type SkillMeta } from './format.ts'

/** Teammates edit presets too, so being listed in a shared preset is not enough to share a skill. */
export interface Choices {
  /** The uids of the skills that the user shares. */
  shared: string[]
  /** The uids of the skills that only a teammate has put in a shared preset. */
  unshared: string[]
  /** The remote's names of the new skills in shared presets. One that the user accepts is shared. */
  offered: string[]
}

/**
 * Everything, or the presets with these uids; `null` only receives. Earlier versions stored `all` without asking, and
 * no `choices`, which are as the last sync left them.
 */
export type Share = { all: true; chosen?: true } | { uids: string[]; choices?: Choices } | null
export type SyncedSkill = Tables['sm_synced_skills']
export type SyncedPreset = Tables['sm_synced_presets']

/** The remote's side of a change that waits in Review. */
export interface Waiting {
  /** A manifest's key, or `null` if the remote has deleted the skill. */
  theirs: string | null
  revision: string | null
  meta: SkillMeta | null
  credit: Credit | null
  /** What the row's `place` becomes. */
  place?: string | null
  /** For a new skill. */
  id?: string | undefined
  releases?: ReceivedRelease[]
}

/** What the user receives: by default, and for single skills, by their names on the remote. */
export interface Follow {
  usual: Followed
  skills: [string, Followed][]
}

export const CONNECTION = { id: 1 }

export interface Connection {
  url: string
  /** What rows are filed under: the same for every spelling of the URL. */
  remote: string
  share: Share
  follow: Follow | null
  pushes: number
}

/** Earlier versions stored presets by their names on the remote. */
function readShare(ctx: Context, remote: string, stored: string | null): Share {
  const share = JSON.parse(stored ?? 'null') as Share | { presets: string[] }
  if (!share || !('presets' in share)) return share
  const rows = syncedPresets(ctx, remote)
  const uidOf = (name: string) =>
    rows.find((row) => fold(row.name) === fold(name))?.preset_uid ?? findPreset(ctx, name)?.uid
  return { uids: share.presets.flatMap((name) => uidOf(name) ?? []) }
}

export function readConnection(ctx: Context): Connection | undefined {
  const row = ctx.db.get<Tables['sm_sync']>('SELECT * FROM sm_sync')
  if (!row) return undefined
  const remote = repositoryKey(row.url)
  const follow = JSON.parse(row.follow ?? 'null') as Follow | null
  return { url: row.url, remote, share: readShare(ctx, remote, row.share), follow, pushes: row.pushes }
}

export const syncedSkills = (ctx: Context, remote: string): SyncedSkill[] =>
  ctx.db.all('SELECT * FROM sm_synced_skills WHERE remote = ? ORDER BY name', remote)

export const syncedPresets = (ctx: Context, remote: string): SyncedPreset[] =>
  ctx.db.all('SELECT * FROM sm_synced_presets WHERE remote = ? ORDER BY name', remote)

/** The preset's name when both sides last agreed. */
export const agreedName = ({ name, label }: SyncedPreset): string => label ?? name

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
  place: null,
})

export const baseOf = (ctx: Context, { base }: SyncedSkill): Tree | null =>
  base === null ? null : survivingManifest(ctx, base)

/** Where the remote has the files of `base`, apart from cards that came after a release. */
export function placeOf({ place, revision, name }: SyncedSkill): Place | null {
  if (place) return JSON.parse(place) as Place
  return revision ? { commit: revision, path: skillFolder(name) } : null
}

export const waitingOf = ({ waiting }: SyncedSkill): Waiting | null =>
  JSON.parse(waiting ?? 'null') as Waiting | null

/** Keeps what either side added, and drops what either side removed. */
export function mergeSets(base: string[], mine: string[], theirs: string[]): string[] {
  const kept = new Set(mine).intersection(new Set(theirs))
  return [...new Set([...mine, ...theirs]).difference(new Set(base)).union(kept)].sort()
}
