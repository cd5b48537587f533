// A link from a worktree's copy to a lasting folder would need no hook, but a project gets copies where links fail:
// Gemini CLI, for one, reads nothing through a link that leaves the worktree.
import { basename, dirname, join } from 'node:path'
import type { LightContext } from '#core/foundation/context/context.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import { mirrorCopies } from '#core/kernel/reading/mirror-copies.ts'
import { inRepository } from '#core/kernel/tools/worktrees.ts'
import { cardPathsIn, saveCardFiles, saveCards } from '#core/features/targets/worktree-cards.ts'
import { unlessRefused } from '#core/features/targets/worktree-links.ts'

const PLACED = 'SELECT skill_uid AS uid FROM sm_placements WHERE dir = ? AND name = ?'

/** For a copy that we do not track: one that has been edited, or that an editor brought into its own worktree. */
function keepFromOtherCopy(ctx: LightContext, folder: string, file: string): void {
  const inProject = inRepository(ctx, folder)
  const placed =
    inProject !== folder && ctx.db.get<{ uid: string }>(PLACED, dirname(inProject), basename(inProject))
  // A branch may have another skill of that name.
  if (!placed || textIfAny(join(folder, ENTRY_FILE)) !== textIfAny(join(inProject, ENTRY_FILE))) return
  const paths = cardPathsIn(folder).filter((path) => join(folder, path) === file)
  saveCardFiles(ctx, folder, placed.uid, paths)
}

/** A worktree may be deleted long before the next scan. Returns whether a copy of ours had a new card. */
export function keepWorktreeCards(ctx: LightContext, written: string[]): boolean {
  const [copies, saved] = [mirrorCopies(ctx), [] as string[]]
  for (const [path, copy] of copies) unlessRefused(() => saved.push(...saveCards(ctx, path, copy)))
  for (const file of written.map(realPath)) {
    const folder = dirname(dirname(file))
    if (!copies.has(folder)) unlessRefused(() => keepFromOtherCopy(ctx, folder, file))
  }
  return saved.length > 0
}
