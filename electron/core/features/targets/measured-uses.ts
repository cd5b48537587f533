import { sep } from 'node:path'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import type { ToolFolder } from '#core/kernel/tools/folders.ts'
import { measuredTools } from '#core/services/usage/observed.ts'
import type { Layout } from './layout.ts'
import type { ToolsOfSkill } from './tool-lists.ts'

/** A skill's count of uses, or `null` for a zero that only says that no measured tool could use the skill. */
export type UseCounter = (skill: Pick<SkillRow, 'uid' | 'usage_freq'>) => number | null

const EVER_IN =
  'SELECT skill_uid AS uid FROM sm_known_paths WHERE path > @dir AND path < @dir || char(1114111)'

/** The skills that have been in some tool's folder, but never in one that a measured tool reads. */
function onlyEverUnmeasured({ ctx, folders }: Layout, measured: Set<string>): Set<string> {
  const everIn = (some: ToolFolder[]): Set<string> =>
    new Set(
      some.flatMap(({ dir }) =>
        ctx.db.all<{ uid: string }>(EVER_IN, { dir: dir + sep }).map(({ uid }) => uid),
      ),
    )
  const isMeasured = ({ readers }: ToolFolder): boolean =>
    readers.some(({ id, partOf }) => measured.has(partOf ?? id))
  const unmeasured = everIn(folders.filter((folder) => folder.readers.length > 0 && !isMeasured(folder)))
  return unmeasured.size > 0 ? unmeasured.difference(everIn(folders.filter(isMeasured))) : unmeasured
}

/** A skill that no tool has now goes by the tools that had it. */
export function useCounter(layout: Layout, tools: Map<string, ToolsOfSkill>): UseCounter {
  const measured = measuredTools(layout.ctx)
  let formerly: Set<string> | undefined
  return ({ uid, usage_freq: uses }) => {
    if (uses > 0) return uses
    const seenBy = tools.get(uid)
    const isUnknown = seenBy?.size
      ? measured.isDisjointFrom(seenBy)
      : (formerly ??= onlyEverUnmeasured(layout, measured)).has(uid)
    return isUnknown ? null : 0
  }
}
