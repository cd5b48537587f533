import { copyFileSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { SKILLS_WORTH_A_THREAD } from '#core/foundation/base/second-thread.ts'
import { entryAt, isFolder, realPath } from '#core/foundation/disk/locate.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'
import { firstFree } from '#core/foundation/skill-text/names.ts'
import { hashFolder, installationsIn } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { copyWithoutLibrary, PLAN_HAND_BACK, type IndependentCopy } from './independent-copy.ts'

/** No tool reads it, so what was switched off stays off. */
export const ejectedFolder = ({ home }: Paths): string => realPath(join(home, 'ejected-skills'))

export function placeIndependentCopy(
  draft: Draft,
  from: string,
  path: string,
  skill: string,
  { copy, treeHash } = copyWithoutLibrary(draft.ctx.paths.skills, from),
): void {
  draft.place({ action: 'copy', path, from, skill }, copy, treeHash)
  for (const left of copy.skipped) draft.notice('notice.linkSkipped', { path: left })
}

/** True if `copy` has every repository and installed dependency that `folder` has. */
export const hasInstallationsOf = (folder: string, copy: string): boolean =>
  installationsIn(folder).every((each) => entryAt(join(copy, each)))

/** After a tidy there are hundreds, and a line for each would bury the plan's other notes. */
const MOST_NAMED = 10

/** By folder, a copy of each of these, and of the siblings that they refer to. */
export async function planCopies(
  { ctx, thread }: Draft,
  folders: string[],
): Promise<Map<string, IndependentCopy>> {
  const all = new Map<string, IndependentCopy>()
  if (folders.length >= SKILLS_WORTH_A_THREAD) thread.start()
  for (let next = [...new Set(folders)]; next.length > 0;) {
    const inputs = next.map((folder): [string, string] => [ctx.paths.skills, folder])
    const planned = await thread.share(PLAN_HAND_BACK, inputs, { job: ctx.job, stage: 'skills' })
    for (const [at, copy] of planned.entries()) all.set(next[at] ?? '', copy)
    const siblings = planned.flatMap(({ neighbours }) =>
      neighbours.filter(isFolder).map((each) => realPath(each)),
    )
    next = [...new Set(siblings)].filter((folder) => !all.has(folder))
  }
  return all
}

/** Copies these folders of the library out of it. `ids` are by path. */
export async function handBack(
  draft: Draft,
  all: Map<string, IndependentCopy>,
  ids: Map<string, string>,
): Promise<void> {
  const { paths, job } = draft.ctx
  const ejected = ejectedFolder(paths)
  const taken = new Set<string>()
  for (const [folder, planned] of all) {
    await job.step('skills', taken.size, all.size)
    const skill = ids.get(folder) ?? basename(folder)
    const isThere = (path: string): boolean =>
      !!entryAt(path)?.isDirectory() &&
      hashFolder(path) === planned.treeHash &&
      hasInstallationsOf(folder, path)
    const path = firstFree(
      join(ejected, basename(folder)),
      (each) => taken.has(each) || (entryAt(each) !== undefined && !isThere(each)),
    )
    taken.add(path)
    if (all.size <= MOST_NAMED) draft.notice('notice.handedBack', { skill, path })
    if (!entryAt(path)) placeIndependentCopy(draft, folder, path, skill, planned)
  }
  if (all.size > MOST_NAMED) draft.notice('notice.handedBackMany', { count: all.size, path: ejected })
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
