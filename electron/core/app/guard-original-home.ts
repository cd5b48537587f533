import { Refusal } from '#shared/errors.ts'
import { isInside } from '#core/foundation/disk/locate.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { originalHome, inOriginalHome } from '#core/kernel/skills/original-home.ts'

/** A link that was copied, such as `~/.claude` into dotfiles, may still lead there. Projects added since are meant. */
export function guardOriginalHome({ ctx, steps }: Draft): void {
  const original = originalHome(ctx)
  if (!original) return
  const isTheirs = inOriginalHome(ctx)
  const projects = ctx.db.all<{ path: string }>('SELECT path FROM sm_projects')
  const path = steps
    .flatMap((step) => (step.kind === 'move' ? [step.from, step.path] : step.path))
    .find((each) => isTheirs(each) && !projects.some((project) => isInside(each, project.path)))
  if (path) throw new Refusal('error.inOriginalHome', { path, home: original.home })
}
