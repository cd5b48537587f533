import type { Task } from '#core/foundation/base/second-thread.ts'
import { isInside } from '#core/foundation/disk/locate.ts'
import { hashOfCopy, planCopy, type CopyPlan } from '#core/foundation/trees/copy.ts'
import { surroundingsOf } from '#core/features/targets/surroundings.ts'

export interface IndependentCopy {
  copy: CopyPlan
  treeHash: string
}

/** A copy that outlives the library: a link into the library is replaced by what it leads to. */
export function copyWithoutLibrary(library: string, folder: string): IndependentCopy {
  const copy = planCopy(folder, null)
  const intoLibrary = (item: CopyPlan['items'][number]): boolean =>
    item.kind === 'link' && isInside(item.target, library)
  if (copy.items.some(intoLibrary)) {
    const resolved = planCopy(folder, library).items
    copy.items = copy.items.flatMap((item) =>
      intoLibrary(item) ? resolved.filter(({ path }) => `${path}/`.startsWith(`${item.path}/`)) : item,
    )
  }
  return { copy, treeHash: hashOfCopy(copy) }
}

/** All that handing a folder back needs to know of its files. */
export const PLAN_HAND_BACK: Task<
  [library: string, folder: string],
  IndependentCopy & { neighbours: string[] }
> = {
  name: 'plan-hand-back',
  run: ([library, folder]) => ({
    ...copyWithoutLibrary(library, folder),
    neighbours: surroundingsOf(folder).neighbours,
  }),
}
