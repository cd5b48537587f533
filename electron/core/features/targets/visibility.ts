import { parseList } from '#core/foundation/db/rows.ts'
import { isInside } from '#core/foundation/disk/locate.ts'
import { shortList } from '#core/foundation/disk/text.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import type { Tool } from '#core/kernel/tools/catalogue.ts'
import { comingAndGoing } from './effect.ts'
import type { Layout } from './layout.ts'
import { isHidden, isLoaded, ToolLists, type ListEntry } from './tool-lists.ts'

/** A skill taken away from a tool. */
export interface Withdrawal {
  tool: Tool
  project: string | null
  uids: string[]
}

/** A skill that only a person starts by its own choice still counts. One that the tool's switch hides does not. */
const isSeen = (entry: ListEntry): boolean =>
  isLoaded(entry) && entry.folder.kind !== 'builtin' && !isHidden(entry)

/** A skill that the tool lists twice is here twice, as `status` counts it. */
const seenBy = (lists: ToolLists, tool: Tool, project: string | null): string[] =>
  lists.entries(tool, project).flatMap((entry) => (isSeen(entry) ? entry.uid : []))

function addEffect(
  draft: Draft,
  before: ToolLists,
  after: ToolLists,
  tool: Tool,
  project: string | null,
  always: boolean,
): void {
  const { layout } = before
  const [oldList, plannedList] = [seenBy(before, tool, project), seenBy(after, tool, project)]
  const [old, planned] = [new Set(oldList), new Set(plannedList)]
  if (!always && oldList.length === plannedList.length && old.symmetricDifference(planned).size === 0) return
  draft.effects.push({
    tool: tool.id,
    toolName: tool.name,
    project,
    before: oldList.length,
    after: plannedList.length,
    ...comingAndGoing(layout.skillsOf(old), layout.skillsOf(planned)),
  })
}

/** Adds to the plan how many skills each tool will see, and the withdrawn ones that it still sees in another folder. */
export function reportEffects(
  draft: Draft,
  layout: Layout,
  withdrawals: Withdrawal[] = [],
  before = new ToolLists(layout),
): void {
  const after = before.after(draft)
  const changedDirs = new Set(
    draft.rows.flatMap(({ table, key }) => (table === 'sm_placements' ? String(key.dir) : [])),
  )
  const reported = new Set<string>()
  const report = (tool: Tool, project: string | null, always: boolean): void => {
    const key = `${tool.id}\0${project}`
    if (!reported.has(key)) addEffect(draft, before, after, tool, project, always)
    reported.add(key)
  }
  for (const { readers, project } of layout.folders.filter(({ dir }) => changedDirs.has(dir)))
    for (const tool of readers) report(tool, project, true)
  // A written file may hold a tool's own switches.
  const written = draft.steps.flatMap(({ kind, path }) =>
    kind === 'write' && !isInside(path, layout.ctx.paths.root) ? path : [],
  )
  if (written.length > 0) {
    for (const tool of layout.tools.filter(({ installed, folderOnly }) => installed && !folderOnly))
      report(tool, null, false)
    for (const { tool, project } of withdrawals) if (!tool.folderOnly) report(tool, project, false)
  }

  for (const dir of changedDirs) {
    const isLost = (name: string) =>
      before.contents.get(dir)?.has(name) && !after.contents.get(dir)?.has(name)
    for (const { id, siblings } of layout.skillsOf(after.contents.get(dir)?.values() ?? []))
      for (const name of parseList(siblings).filter(isLost))
        draft.notice('notice.siblingLost', { skill: id, name })
  }

  for (const { tool, project, uids } of withdrawals.filter(
    (each) => each.uids.length > 0 && !each.tool.folderOnly,
  )) {
    const withdrawn = new Set(uids)
    const left = after.places(tool, project).filter((entry) => withdrawn.has(entry.uid) && isSeen(entry))
    for (const [path, entries] of Map.groupBy(left, ({ folder }) => folder.dir)) {
      const ids = layout.skillsOf(new Set(entries.map(({ uid }) => uid))).map(({ id }) => id)
      draft.notice('notice.stillSees', {
        tool: tool.name,
        count: ids.length,
        skills: shortList(ids, 5),
        path,
      })
    }
  }
}
