// Tidies what a tool lists from a project's own folders. Only the user's personal switches change, and no skill's files.
import { basename, dirname } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import { isFolder, isInside } from '#core/foundation/disk/locate.ts'
import { trackedIn } from '#core/foundation/git/local.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { forgetHidden, hiddenIn, inProjects, recordHidden } from '#core/kernel/records/hidden-rows.ts'
import type { Tool } from '#core/kernel/tools/catalogue.ts'
import { bestFits } from '#core/services/fit/fit-file.ts'
import { setSkills } from '#core/features/targets/levers.ts'
import { isListed, type ListEntry, type ToolLists } from '#core/features/targets/tool-lists.ts'
import { naming } from './report.ts'
import { BRINGS_BACK, hasTypedOnly, type Verdict } from './verdict.ts'

/** What one tool should lose and get back in one project. */
interface ProjectVerdict {
  project: string
  toHide: ListEntry[]
  toShow: ListEntry[]
  /** The names that an earlier tidy hid there, and that stay hidden. */
  stillHidden: string[]
}

/** The one place that decides what a project keeps. `hidden` are the names that tidying hid in some project. */
function verdictIn(
  lists: ToolLists,
  { tool, judge }: Verdict,
  project: string,
  hidden: Set<string>,
): ProjectVerdict {
  const folders = lists
    .foldersOf(tool, project)
    .filter((folder) => folder.project === project && folder.kind === 'found' && !folder.inPackage)
  const fitting = judge.hidesFreely ? bestFits(lists.layout.ctx.paths, [project]) : []
  const judged = lists.places(tool, project, folders).flatMap((entry) => {
    const skill = lists.layout.skills.get(entry.uid)
    return skill ? { entry, reason: judge.reasonInProject(skill, entry.link_name, entry.at, project) } : []
  })
  const ours = judged.filter(
    ({ entry }) => hidden.has(entry.link_name) && entry.by === 'switch' && !isListed(entry),
  )
  const toShow = ours.filter(({ reason }) => BRINGS_BACK.includes(reason))
  // Whoever lists a hidden skill again by hand wants it there.
  const isRelisted = ({ link_name }: ListEntry): boolean => judge.hidesFreely && hidden.has(link_name)
  return {
    project,
    toHide: judged.flatMap(({ entry, reason }) =>
      !reason && isListed(entry) && !isRelisted(entry) && !fitting.includes(entry.uid) ? entry : [],
    ),
    toShow: toShow.map(({ entry }) => entry),
    stillHidden: ours.flatMap((each) => (toShow.includes(each) ? [] : each.entry.link_name)),
  }
}

/** Some teams commit the file that is meant for personal settings. */
export function editsTrackedFile(
  { ctx }: Draft,
  lists: ToolLists,
  tool: Tool,
  project: string,
  entries: ListEntry[],
): boolean {
  if (entries.length === 0) return false
  const lever = findClient(tool.id)?.levers?.skill(ctx, project, lists.read)
  const files = new Set(
    entries.flatMap((entry) => lever?.(entry, 'typed-only') ?? []).map(({ file }) => file),
  )
  return files
    .values()
    .some(
      (file) =>
        isInside(file, project) &&
        isFolder(dirname(file)) &&
        trackedIn(ctx.env, dirname(file))(basename(file)),
    )
}

/** Call it once the global list is planned, with the lists as the draft leaves them. Returns what to say. */
export function tidyProjects(draft: Draft, lists: ToolLists, verdict: Verdict): Message[] {
  const { tool } = verdict
  const projects = new Set(
    lists.layout.folders.flatMap(({ project, readers, dir }) =>
      project !== null && readers.includes(tool) && lists.contents.get(dir)?.size ? project : [],
    ),
  )
  if (projects.size === 0) return []
  const rows = hiddenIn(draft.ctx, inProjects(tool.id))
  const hidden = new Set(rows.map(({ name }) => name))
  const verdicts = [...projects].map((project) => verdictIn(lists, verdict, project, hidden))
  // A switch covers every place of a name, and may cover every link to a skill.
  const global = new Set(
    lists
      .places(tool, null)
      .filter(isListed)
      .flatMap(({ link_name, uid }) => [link_name, uid]),
  )

  const shown = new Set(verdicts.flatMap(({ toShow }) => toShow.map(({ link_name }) => link_name)))
  const back = shown.difference(new Set(verdicts.flatMap(({ stillHidden }) => stillHidden)))
  for (const row of rows) if (back.has(row.name)) forgetHidden(draft, row)

  return verdicts.flatMap(({ project, toHide, toShow }) => {
    const unwanted = toHide.filter(({ link_name, uid }) => !global.has(link_name) && !global.has(uid))
    const isFixed = editsTrackedFile(draft, lists, tool, project, [...unwanted, ...toShow])
    const stuck = new Set(isFixed ? unwanted : setSkills(draft, tool, project, unwanted, 'typed-only'))
    const gone = unwanted.filter((entry) => !stuck.has(entry))
    const how = hasTypedOnly(tool) ? 'manual' : 'off'
    for (const { link_name: name, uid } of gone)
      recordHidden(draft, { tool: inProjects(tool.id), name, how, skill_uid: uid })
    const restored = isFixed ? [] : toShow
    setSkills(draft, tool, project, restored, 'listed')

    const said = { hides: gone, restores: restored, stays: [...stuck] }
    return (['hides', 'restores', 'stays'] as const).flatMap((what) => {
      const names = [...new Set(said[what].map(({ link_name }) => link_name))].sort()
      return names.length > 0
        ? message(`tidy.project.${what}`, { ...naming(names), project: basename(project) })
        : []
    })
  })
}
