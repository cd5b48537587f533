import type { LightContext } from '#core/foundation/context/context.ts'
import { mirrorCopies } from '#core/kernel/reading/mirror-copies.ts'
import { saveCards } from '#core/features/targets/worktree-cards.ts'
import { unlessRefused } from '#core/features/targets/worktree-links.ts'

/** A worktree may be deleted long before the next scan. Returns whether any had a new card. */
export function keepWorktreeCards(ctx: LightContext): boolean {
  const saved: string[] = []
  for (const [path, copy] of mirrorCopies(ctx)) unlessRefused(() => saved.push(...saveCards(ctx, path, copy)))
  return saved.length > 0
}
