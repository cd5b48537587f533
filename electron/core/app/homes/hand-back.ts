import { copyFileSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { entryAt, isFolder, isInside, realPath } from '#core/foundation/disk/locate.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'
import { firstFree } from '#core/foundation/skill-text/names.ts'
import { hashOfCopy, planCopy, runCopy, type CopyPlan } from '#core/foundation/trees/copy.ts'
import { hashFolder, installationsIn } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { surroundingsOf } from '#core/features/targets/surroundings.ts'

/** No tool reads it, so what was switched off stays off. */
export const ejectedFolder = ({ home }: Paths): string => realPath(join(home, 'ejected-skills'))

/** A copy that outlives the library: a link into the library is replaced by what it leads to. */
function copyWithoutLibrary({ skills }: Paths, folder: string): CopyPlan {
  const copy = planCopy(folder, null)
  const intoLibrary = (item: CopyPlan['items'][number]): boolean =>
    item.kind === 'link' && isInside(item.target, skills)
  if (!copy.items.some(intoLibrary)) return copy
  const resolved = planCopy(folder, skills).items
  const items = copy.items.flatMap((item) =>
    intoLibrary(item) ? resolved.filter(({ path }) => `${path}/`.startsWith(`${item.path}/`)) : item,
  )
  return { items, skipped: copy.skipped }
}

export function placeIndependentCopy(draft: Draft, from: string, path: string, skill: string): void {
  const copy = copyWithoutLibrary(draft.ctx.paths, from)
  draft.place({ action: 'copy', path, from, skill }, (to) => runCopy(copy, to), hashOfCopy(copy))
  for (const left of copy.skipped) draft.notice('notice.linkSkipped', { path: left })
}

/** True if `copy` has every repository and installed dependency that `folder` has. */
export const hasInstallationsOf = (folder: string, copy: string): boolean =>
  installationsIn(folder).every((each) => entryAt(join(copy, each)))

/** After a tidy there are hundreds, and a line for each would bury the plan's other notes. */
const MOST_NAMED = 10

/** Copies these folders of the library out of it, with the siblings that they refer to. `ids` are by path. */
export async function handBack(draft: Draft, folders: string[], ids: Map<string, string>): Promise<void> {
  const { paths, job } = draft.ctx
  const all = new Set(folders)
  for (const folder of all)
    for (const neighbour of surroundingsOf(folder).neighbours)
      if (isFolder(neighbour)) all.add(realPath(neighbour))

  const taken = new Set<string>()
  for (const folder of all) {
    await job.step('skills', taken.size, all.size)
    const skill = ids.get(folder) ?? basename(folder)
    const treeHash = (): string => hashOfCopy(copyWithoutLibrary(paths, folder))
    const isThere = (path: string): boolean =>
      !!entryAt(path)?.isDirectory() && hashFolder(path) === treeHash() && hasInstallationsOf(folder, path)
    const path = firstFree(
      join(ejectedFolder(paths), basename(folder)),
      (each) => taken.has(each) || (entryAt(each) !== undefined && !isThere(each)),
    )
    taken.add(path)
    if (all.size <= MOST_NAMED) draft.notice('notice.handedBack', { skill, path })
    if (!entryAt(path)) placeIndependentCopy(draft, folder, path, skill)
  }
  if (all.size > MOST_NAMED)
    draft.notice('notice.handedBackMany', { count: all.size, path: ejectedFolder(paths) })
}

export function handBackFile(draft: Draft, file: string): void {
  const isSame = (path: string): boolean =>
    !!entryAt(path)?.isFile() && readFileSync(path).equals(readFileSync(file))
  const path = firstFree(
    join(ejectedFolder(draft.ctx.paths), basename(file)),
    (each) => !draft.isVacant(each) && !isSame(each),
  )
  draft.notice('notice.handedBack', { skill: basename(file), path })
  if (draft.isVacant(path)) draft.place({ action: 'copy', path, from: file }, (to) => copyFileSync(file, to))
}
