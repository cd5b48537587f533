import type { Lever } from '#core/foundation/clients/common/listing.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import type { Layout } from '#core/features/targets/layout.ts'
import { setSkills } from '#core/features/targets/levers.ts'
import { ToolLists, type ListEntry } from '#core/features/targets/tool-lists.ts'
import { contentsOf } from '#core/features/targets/visibility.ts'

const MOST_OPEN_FIRST: Lever[] = ['listed', 'typed-only', 'off']

const leverOf = ({ by, state }: ListEntry): Lever =>
  by === 'switch' && (state === 'off' || state === 'typed-only') ? state : 'listed'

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
  for (const project of new Set([null, ...layout.folders.map((folder) => folder.project)])) {
    for (const tool of layout.tools.filter(({ installed }) => installed)) {
      const had = before.places(tool, project).filter(({ by }) => by !== 'plugin')
      const wanted = MOST_OPEN_FIRST.find((lever) => had.some((entry) => leverOf(entry) === lever))
      if (!wanted || had.every((entry) => leverOf(entry) === 'listed')) continue
      const has = before
        .after(draft)
        .places(tool, project)
        .filter(({ uid }) => uid === heir)
      // A switch on an old path would cover the survivor as soon as that path is a link to it.
      const old = wanted === 'listed' ? had.filter(({ folder }) => folder.project === project) : []
      setSkills(
        draft,
        tool,
        project,
        [...old, ...has].filter((entry) => leverOf(entry) !== wanted),
        wanted,
      )
    }
  }
}
