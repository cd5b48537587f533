import { basename, dirname, join } from 'node:path'
import type { PlacementRow, SightingRow, SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, existingRealPath, isWritable, linkTextAt } from '#core/foundation/disk/locate.ts'
import { trackedIn } from '#core/foundation/git/local.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { knownProjects } from '#core/kernel/tools/catalogue.ts'
import { toolFolders, type ToolFolder } from '#core/kernel/tools/folders.ts'
import { checkoutsOf } from '#core/kernel/tools/worktrees.ts'
import type { Layout } from '#core/features/targets/layout.ts'

/** An entry in a tool's folder through which a skill is reached. */
export interface Place {
  folder: ToolFolder
  name: string
  path: string
  /** `ours` is a link or copy that we made. The others are the user's. */
  form: 'ours' | 'link' | 'folder'
  /** Why we may not take it away. */
  stays?: 'tracked' | 'locked' | undefined
}

function whyItStays(layout: Layout, { folder, path, form }: Place): Place['stays'] {
  if (folder.kind !== 'found') return 'locked'
  const isClone = form === 'folder' && entryAt(join(path, '.git'))
  if (isClone || trackedIn(layout.ctx.env, dirname(path))(basename(path))) return 'tracked'
  // A worktree gets its links from its project, and none of its own.
  if (!layout.folderAt(folder.dir)) return 'locked'
  // Below a linked folder, the entry really lies outside the tool's folder.
  const isOurs = existingRealPath(dirname(path)) === dirname(path) && isWritable(dirname(path))
  return isOurs && (form === 'link' || isWritable(path)) ? undefined : 'locked'
}

export const placementsOf = ({ ctx }: Pick<Layout, 'ctx'>, uid: string): PlacementRow[] =>
  ctx.db.all('SELECT * FROM sm_placements WHERE skill_uid = ? AND NOT pinned', uid)

const foldersOfWorktrees = ({ ctx, tools }: Layout): ToolFolder[] =>
  toolFolders(
    ctx,
    tools,
    checkoutsOf(knownProjects(ctx)).map(({ path }) => path),
  )

export function placesOf(layout: Layout, { uid }: SkillRow): Place[] {
  const placeAt = ({ dir, name }: PlacementRow | SightingRow, form: Place['form']): Place[] => {
    const folder = layout.folderAt(dir) ?? foldersOfWorktrees(layout).find((each) => each.dir === dir)
    return folder ? [{ folder, name, path: join(dir, name), form }] : []
  }
  const seen = layout.ctx.db
    .all<SightingRow>('SELECT * FROM sm_sightings WHERE skill_uid = ?', uid)
    .flatMap((row) => placeAt(row, linkTextAt(join(row.dir, row.name)) === undefined ? 'folder' : 'link'))
  return [
    ...placementsOf(layout, uid).flatMap((row) => placeAt(row, 'ours')),
    ...seen.map((place) => ({ ...place, stays: whyItStays(layout, place) })),
  ]
}

/** Takes away a link or folder of the user's. A folder is listed in the trash. */
export function clearPlace(draft: Draft, { path, form }: Place, skill: string): void {
  if (form === 'link') draft.unlink(path, skill)
  else draft.trash(path, skill, { record: null })
}
