import type { SkillTarget } from '#shared/model/targets.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import type { Layout } from './layout.ts'
import { sizedList } from './sized-list.ts'
import { entriesOf, otherFoldersOf, shownTargets } from './status.ts'
import { ToolLists } from './tool-lists.ts'

const LIMITS = ['off', 'unloadable', 'typed-only'] as const

/** What `listTargets` says of one skill. */
export function targetsFor(layout: Layout, { uid, id }: SkillRow): SkillTarget[] {
  const shown = shownTargets(layout)
  const lists = new ToolLists(layout)
  const holding = new Set(
    lists.contents
      .entries()
      .flatMap(([dir, uids]) => (uids.values().some((each) => each === uid) ? [dir] : [])),
  )
  return shown.map((target) => {
    const { tool, project } = target
    const own = [target, ...layout.secondFoldersOf(target)]
    const mayHaveIt = lists.foldersOf(tool, project).some(({ dir }) => holding.has(dir))
    const states = (mayHaveIt ? sizedList(lists, tool, project).entries : [])
      .filter((entry) => entry.uid === uid && entry.folder.kind !== 'builtin')
      .map(({ state }) => state)
    const entry = own
      .flatMap(({ dir }) => entriesOf(layout, dir, uid))
      .find(({ skill, state }) => skill === id && state !== 'absent')
    return {
      tool: tool.id,
      toolName: tool.name,
      project,
      entry: entry?.state ?? null,
      through: otherFoldersOf(lists, target).find(({ dir }) => holding.has(dir))?.dir ?? null,
      hasIt: states.length > 0,
      limit: LIMITS.find((limit) => states.includes(limit)) ?? null,
      isSwitched: own.some(({ on, off }) => on.includes(uid) || off.includes(uid)),
    }
  })
}
