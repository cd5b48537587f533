import type { Lever } from '#core/foundation/clients/common/listing.ts'
import type { HiddenRow } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { forgetHidden, hiddenIn, recordHidden } from '#core/kernel/records/hidden-rows.ts'
import type { Tool } from '#core/kernel/tools/catalogue.ts'
import type { Layout } from '#core/features/targets/layout.ts'
import { setSkills } from '#core/features/targets/levers.ts'
import { ToolLists, type ListEntry } from '#core/features/targets/tool-lists.ts'
import { contentsOf } from '#core/features/targets/contents.ts'

const MOST_OPEN_FIRST: Lever[] = ['listed', 'typed-only', 'off']

const leverOf = ({ by, state }: ListEntry): Lever =>
  by === 'switch' && (state === 'off' || state === 'typed-only') ? state : 'listed'

/** What tidying hid stays on offer to agents, under the survivor's names. */
function handOverHidden(draft: Draft, rows: HiddenRow[], heir: string, entries: ListEntry[]): void {
  for (const row of rows) {
    const isUnlinked = row.how === 'unlinked'
    const stillHidden = entries.filter(
      (entry) => leverOf(entry) === (row.how === 'off' ? 'off' : 'typed-only'),
    )
    const names = isUnlinked
      ? entries.length > 0
        ? []
        : [row.name]
      : stillHidden.map(({ link_name }) => link_name)
    if (!names.includes(row.name)) forgetHidden(draft, row)
    for (const name of names) recordHidden(draft, { ...row, name, skill_uid: heir })
  }
}

/**
 * A tool's own switches go by a skill's name or path, which change here. This sets the survivor's to the more open of
 * the two skills', so that a tool that loaded either still does, and one that had both off still has. Call it last.
 */
export function handOverToolSwitches(draft: Draft, layout: Layout, dropped: string, heir: string): void {
  const contents = contentsOf(layout)
  const isOfPair = (uid: string): boolean => uid === dropped || uid === heir
  const ofPair = new Map(
    contents.entries().map(([dir, all]) => [dir, new Map(all.entries().filter(([, uid]) => isOfPair(uid)))]),
  )
  const before = new ToolLists(layout, ofPair)
  const tools = layout.tools.filter(({ installed }) => installed)
  const placesAfter = (tool: Tool, project: string | null): ListEntry[] =>
    before
      .after(draft)
      .places(tool, project)
      .filter(({ uid }) => uid === heir)
  for (const project of new Set([null, ...layout.folders.map((folder) => folder.project)])) {
    for (const tool of tools) {
      const had = before.places(tool, project).filter(({ by }) => by !== 'plugin')
      const wanted = MOST_OPEN_FIRST.find((lever) => had.some((entry) => leverOf(entry) === lever))
      if (!wanted) continue
      // A switch on an old path would cover the survivor as soon as that path is a link to it.
      const old = wanted === 'listed' ? had.filter(({ folder }) => folder.project === project) : []
      const wrong = [...old, ...placesAfter(tool, project)].filter((entry) => leverOf(entry) !== wanted)
      setSkills(draft, tool, project, wrong, wanted)
    }
  }
  for (const tool of tools) {
    const hidden = hiddenIn(draft.ctx, tool.id).filter(({ skill_uid }) => isOfPair(skill_uid))
    if (hidden.length > 0) handOverHidden(draft, hidden, heir, placesAfter(tool, null))
  }
}
