// A skill that is hidden for lack of use stays listed in the projects that it fits best.
import { basename } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import { isManaged } from '#shared/model/skill.ts'
import {
  entryAt,
  isFolder,
  isInside,
  isWritable,
  realPath,
  selfAndParents,
} from '#core/foundation/disk/locate.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { showProject } from '#core/kernel/records/project-rows.ts'
import { ownDirOf, type Tool } from '#core/kernel/tools/catalogue.ts'
import { bestFits } from '#core/services/fit/fit-file.ts'
import { projectsAtWork } from '#core/services/fit/projects.ts'
import { setSkills } from '#core/features/targets/levers.ts'
import { layoutAfter } from '#core/features/targets/planned-layout.ts'
import { reconcile } from '#core/features/targets/reconcile.ts'
import { Resolver } from '#core/features/targets/resolve-presets.ts'
import { isListed, type ListEntry, type ToolLists } from '#core/features/targets/tool-lists.ts'
import { editsTrackedFile } from './projects.ts'
import { naming } from './report.ts'
import type { Placed, Verdict } from './verdict.ts'

/** A folder that is a link to the tool's global one would put a skill in every project. */
function canBeFilled(dir: string, project: string): boolean {
  const nearest = selfAndParents(dir).find((path) => entryAt(path)) ?? dir
  return isInside(realPath(dir), project) && isFolder(nearest) && isWritable(nearest)
}

/** Returns the entries that stay hidden. One project's broken settings must not stop the tidying. */
function switchOn(draft: Draft, tool: Tool, project: string, entries: ListEntry[]): ListEntry[] {
  try {
    return setSkills(draft, tool, project, entries, 'listed')
  } catch (error) {
    if (error instanceof Refusal && ['error.settingsUnreadable', 'error.notText'].includes(error.said.code))
      return entries
    throw error
  }
}

/** Links the skills into the project as single choices. Returns the uids of those that it then has. */
async function linkInProject(draft: Draft, tool: Tool, project: string, uids: string[]): Promise<string[]> {
  if (uids.length === 0) return []
  const layout = layoutAfter(draft)
  const target = layout.target(layout.tools.find(({ id }) => id === tool.id) ?? tool, project)
  const linkable = layout
    .skillsOf(uids)
    .flatMap(({ uid, kind }) => (isManaged(kind) && !target.off.includes(uid) ? uid : []))
  const wanted = new Resolver(layout).withSiblings(linkable, target.off)
  target.on = [...new Set([...target.on, ...linkable])]
  target.applied = [...new Set([...target.applied, ...wanted])].sort()
  await reconcile(draft, layout, [target], () => wanted, { onConflict: 'skip' })
  return target.applied
}

/** By the tool's own switch for that project where it has one, and else by a link. Returns those that it keeps. */
async function keepIn(draft: Draft, before: ToolLists, tool: Tool, project: string, leaving: Placed[]) {
  const lists = before.after(draft)
  const places = Map.groupBy(lists.places(tool, project), ({ link_name }) => link_name)
  const switched = leaving.flatMap(({ name }) => {
    const own = places.get(name)?.filter(({ plugin }) => !plugin) ?? []
    return own.some(isListed) ? [] : own.filter(({ by }) => by === 'switch')
  })
  const isFixed = editsTrackedFile(draft, lists, tool, project, switched)
  const stuck = isFixed ? switched : switchOn(draft, tool, project, switched)
  const unlinked = leaving.flatMap(({ name, skill }) => (places.has(name) ? [] : skill.uid))
  const linked = await linkInProject(draft, tool, project, unlinked)
  return [
    ...switched.flatMap((entry) => (stuck.includes(entry) ? [] : entry)),
    ...leaving.flatMap(({ entry, skill }) => (linked.includes(skill.uid) ? entry : [])),
  ]
}

/**
 * Call it once the global list is planned. Only skills that this plan hides are kept, so one that the user takes out
 * of a project stays out. `characters` is the most that this adds to a project's list.
 */
export async function keepFitting(
  draft: Draft,
  before: ToolLists,
  { tool, unwanted }: Verdict,
): Promise<{ lines: Message[]; characters: number }> {
  const { ctx } = draft
  const outcome = { lines: [] as Message[], characters: 0 }
  for (const [project, tools] of unwanted.length > 0 ? projectsAtWork(ctx) : []) {
    const dir = ownDirOf(tool, project)
    if (!dir || !(tools.size > 0 ? tools.has(tool.id) : isFolder(dir)) || !canBeFilled(dir, project)) continue
    const leaving = before.layout
      .skillsOf(bestFits(ctx.paths, [project]))
      .flatMap(({ link_name }) => unwanted.find(({ name, isSpare }) => name === link_name && !isSpare) ?? [])
    const kept = leaving.length > 0 ? await keepIn(draft, before, tool, project, leaving) : []
    if (kept.length === 0) continue
    showProject(draft, project)
    const names = [...new Set(kept.map(({ link_name }) => link_name))]
    outcome.lines.push(message('tidy.project.keeps', { ...naming(names), project: basename(project) }))
    const characters = kept.reduce(
      (sum, each) => sum + each.link_name.length + before.descriptionOf(each.uid).length,
      0,
    )
    outcome.characters = Math.max(outcome.characters, characters)
  }
  return outcome
}
