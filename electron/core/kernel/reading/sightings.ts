import { basename, join } from 'node:path'
import type { ScanReport } from '#shared/model/app.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SightingRow } from '#core/foundation/db/rows.ts'
import { isInside } from '#core/foundation/disk/locate.ts'
import { manifestOf, treeHashOf, treeStampOf, walkTree } from '#core/foundation/trees/tree.ts'
import { discoverSkills } from '#core/kernel/skills/discover.ts'
import type { ToolFolder } from '#core/kernel/tools/folders.ts'
import { isOurLink, placementsIn } from './ownership.ts'

/** A skill in a tool's folder that we did not put there. */
export interface Seen {
  folder: ToolFolder
  name: string
  linkName: string
  realPath: string
  previous: SightingRow | undefined
  /** `treeStamp:treeHash`, once it has had to be compared with another. */
  stamp: string
}

const NESTING_IN_TOOLS = 3

export const sightingsIn = (ctx: Context, dir: string): Map<string, SightingRow> =>
  new Map(
    ctx.db.all<SightingRow>('SELECT * FROM sm_sightings WHERE dir = ?', dir).map((row) => [row.name, row]),
  )

export function lookInto(ctx: Context, folder: ToolFolder, skipped: ScanReport['skipped']): Seen[] {
  const placements = placementsIn(ctx, folder.dir)
  const previous = sightingsIn(ctx, folder.dir)
  const isPlaced = (name: string, isLink: boolean): boolean => {
    const placement = placements.get(name)
    // Our copy is still that skill's copy after someone edits it.
    return placement !== undefined && (placement.mode === 'copy' ? !isLink : isOurLink(placement))
  }
  return discoverSkills(folder.dir, {
    nesting: folder.nested ? NESTING_IN_TOOLS : 0,
    dotFolders: folder.dotFolders,
    skip: (name, isLink) =>
      folder.vendorNames.includes(name) || folder.only?.includes(name) === false || isPlaced(name, isLink),
    onTrouble: (trouble) => skipped.push(trouble),
  })
    .filter(({ realPath }) => !isInside(realPath, ctx.paths.state))
    .map(({ name, realPath }) => ({
      folder,
      name,
      linkName: basename(name),
      realPath,
      previous: previous.get(name),
      stamp: '',
    }))
}

export const pathOf = (seen: Seen): string => join(seen.folder.dir, seen.name)

/** Hashes the folder only if its files look changed. One that cannot be read equals no other. */
export function contentOf(seen: Seen): string {
  try {
    const entries = walkTree(seen.realPath)
    const treeStamp = treeStampOf(entries)
    seen.stamp = seen.previous?.stamp.startsWith(treeStamp)
      ? seen.previous.stamp
      : `${treeStamp}:${treeHashOf(manifestOf(seen.realPath, entries))}`
    return seen.stamp.slice(treeStamp.length + 1)
  } catch {
    return seen.realPath
  }
}
