// A tool that sees a global skill beside a project's pinned copy may load either. Hooks load this file.
import { basename, dirname, join } from 'node:path'
import type { LightContext } from '#core/foundation/context/context.ts'
import { isFolder, realPath } from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { pinnedAround } from '#core/kernel/tools/pinned-copies.ts'
import { inRepository } from '#core/kernel/tools/worktrees.ts'
import type { Loaded } from './loaded-skills.ts'

/** The hash that a pinned copy was written with, if the folder is one or mirrors one in a worktree. */
function hashOfCopy(ctx: LightContext, folder: string): string | undefined {
  const path = inRepository(ctx, realPath(folder))
  const sql = 'SELECT written FROM sm_placements WHERE dir = ? AND name = ? AND pinned'
  return ctx.db.get<{ written: string }>(sql, dirname(path), basename(path))?.written
}

const entryIn = (folder: string): string | undefined => bytesIfAny(join(folder, 'SKILL.md'))?.toString()

/** Sends an agent that has loaded another version of a pinned skill to the project's copy. */
export function pointToPins(ctx: LightContext, cwd: string | undefined, loads: Loaded[]): string[] {
  const pinned = pinnedAround(ctx, cwd)
  return loads.flatMap(({ skill, folder }) => {
    const copy = (
      pinned.get(skill.id) ?? pinned.values().find(({ path }) => basename(path) === skill.link_name)
    )?.path
    if (!folder || !copy || !isFolder(copy) || hashOfCopy(ctx, folder)) return []
    // The hash is that of the last scan, and an edit shows through a link at once.
    if (hashOfCopy(ctx, copy) === skill.tree_hash && entryIn(copy) === entryIn(folder)) return []
    return `This project is locked to another version of ${basename(copy)} than the one just loaded. To use the skill here, read and follow ${join(copy, 'SKILL.md')} and the files beside it instead.`
  })
}
