// What we put in a worktree mirrors the project, and so has no row in sm_placements and no place in the journal.
import { join } from 'node:path'
import type { LightContext } from '#core/foundation/context/context.ts'
import { linkTextAt } from '#core/foundation/disk/locate.ts'
import { inRepository } from '#core/kernel/tools/worktrees.ts'

/** Our link in a worktree is known by where it leads: to the entry of the same name in the project. */
export function isMirrorLink(ctx: LightContext, dir: string, name: string): boolean {
  const target = linkTextAt(join(dir, name))
  if (target === undefined) return false
  const source = inRepository(ctx, dir)
  return source !== dir && join(target, '.') === join(source, name)
}
