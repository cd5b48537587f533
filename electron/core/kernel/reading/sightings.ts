import { basename, join } from 'node:path'
import type { ScanReport } from '#shared/model/app.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SightingRow } from '#core/foundation/db/rows.ts'
import { isInside } from '#core/foundation/disk/locate.ts'
import { manifestOf, treeHashOf, treeStampOf, walkTree } from '#core/foundation/trees/tree.ts'
import { discoverSkills } from '#core/kernel/skills/discover.ts'
import type { ToolFolder } from '#core/kernel/tools/folders.ts'
import { isOurLink, placementsIn } from './ownership.ts'
import { contentIn, type Content } from './content.ts'

/** A skill in a tool's folder that we did not put there. */
export interface Seen {
  folder: ToolFolder
  name: string
  linkName: string
  /** The name in its SKILL.md when that was last read, or else its folder's. */
  skillName: string
  /** For a worktree's folder, the repository's project. */
  project: string | null
  realPath: string
  previous: SightingRow | undefined
  /** `treeStamp:treeHash:method:cards`, once it has had to be compared with another. */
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
      skillName: basename(name),
      project: folder.project,
      realPath,
      previous: previous.get(name),
      stamp: '',
    }))
}

export const pathOf = (seen: Seen): string => join(seen.folder.dir, seen.name)

function stampOfContent({ realPath, previous }: Seen): string {
  const entries = walkTree(realPath)
  const treeStamp = treeStampOf(entries)
  const before = previous?.stamp.split(':') ?? []
  if (before[0] === treeStamp && before.length >= 4) return before.slice(0, 4).join(':')
  const manifest = manifestOf(realPath, entries)
  const { method, cards } = contentIn(realPath, manifest)
  return [treeStamp, treeHashOf(manifest), method, cards].join(':')
}

/** Hashes the folder only if its files look changed. One that cannot be read equals no other. */
export function contentOf(seen: Seen): Content & { tree: string } {
  try {
    seen.stamp ||= stampOfContent(seen)
  } catch {
    return { tree: seen.realPath, method: seen.realPath, cards: '' }
  }
  const [, tree = '', method = '', cards = ''] = seen.stamp.split(':')
  return { tree, method, cards }
}
