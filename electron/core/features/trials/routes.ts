// Tools differ in which of two same-named skills they load, so each needs its own way to the candidate.
import { dirname, join } from 'node:path'
import type { LeftOut } from '#shared/model/trials.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import type { SkillRow, TrialRow } from '#core/foundation/db/rows.ts'
import { isInside } from '#core/foundation/disk/locate.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { pathOfPlacement } from '#core/kernel/reading/ownership.ts'
import type { Tool } from '#core/kernel/tools/catalogue.ts'
import type { ToolFolder } from '#core/kernel/tools/folders.ts'
import { aliasOf } from '#core/services/candidates/running.ts'
import type { Layout } from '#core/features/targets/layout.ts'
import { mayHideCurrent } from './local-settings.ts'
import { plannedOwnership, plannedRows } from './planned.ts'

/** The links that give a tool the candidate. With none, it gets it from our hooks and MCP server. */
type Route = { links: string[]; aliased?: true } | Pick<LeftOut, 'why' | 'path'>

export interface Routes {
  links: Set<string>
  tools: Tool[]
  leftOut: LeftOut[]
  /** A tool knows the candidate by another name than the skill's. */
  aliased: boolean
}

export interface Site {
  draft: Draft
  layout: Layout
  trial: TrialRow
  skill: SkillRow
  project: string
  /** A script or the disk needs the skill to be copied, so a copy of it may make way for one of the candidate. */
  copies: boolean
}

/** `aliased` says that the skill's name is already switched off there by us. */
export function routesIn(site: Site, aliased: boolean): Routes {
  const { draft, layout, trial, skill, project, copies } = site
  const placements = plannedRows(draft, 'sm_placements', { skill_uid: skill.uid })
  const connected = new Set(plannedRows(draft, 'sm_connections').map(({ tool }) => tool))
  const sighted = draft.ctx.db
    .all<{ dir: string; name: string }>('SELECT dir, name FROM sm_sightings WHERE skill_uid = ?', skill.uid)
    .map(pathOfPlacement)
  const ours = placements.filter((each) => {
    if (each.pinned) return false
    if (each.mode === 'copy' && each.trial === null && !(copies && isInside(each.dir, project))) return false
    const ownership = plannedOwnership(draft, each)
    return ownership === 'ours' || (ownership === 'edited' && each.trial !== null)
  })
  const trialLinks = ours.filter((each) => each.trial !== null).map(pathOfPlacement)

  const pathIn = ({ dir }: ToolFolder): string =>
    join(dir, placements.find((each) => each.dir === dir && each.name !== aliasOf(trial))?.name ?? trial.name)
  /** The path of this skill, or of another with its name, in the folder. The candidate does not count. */
  const currentIn = (folder: ToolFolder): string | undefined =>
    [pathIn(folder), ...sighted.filter((path) => dirname(path) === folder.dir)].find(
      (path) => !draft.isVacant(path) && !trialLinks.includes(path),
    )
  const isFree = (path: string): boolean =>
    isInside(path, project) && (draft.isVacant(path) || trialLinks.includes(path))
  const isSwappable = (folder: ToolFolder): boolean => {
    const wanting = layout.targetsWanting(folder.dir, skill.uid)
    const path = pathIn(folder)
    return (
      wanting.length > 0 &&
      wanting.every((target) => (target.mode === 'link' || copies) && target.project === project) &&
      (isFree(path) || (isInside(path, project) && ours.some((each) => pathOfPlacement(each) === path)))
    )
  }

  function routeOf(tool: Tool): Route | undefined {
    const read = layout.folders.filter(({ kind, readers }) => kind === 'found' && readers.includes(tool))
    const inner = read.filter((folder) => folder.project === project)
    const swapped = inner.filter(isSwappable).map(pathIn)
    const [fixed] = inner
      .filter((folder) => !isSwappable(folder))
      .flatMap((folder) => currentIn(folder) ?? [])
    const [outside] = read
      .filter((folder) => folder.project !== project && isInside(project, folder.project ?? project))
      .flatMap((folder) => currentIn(folder) ?? [])
    const own = inner.find(({ owners }) => owners.includes(tool))

    if (fixed) return { why: 'occupied', path: fixed }
    if (!outside) return swapped.length > 0 || connected.has(tool.id) ? { links: swapped } : undefined
    const how = findClient(tool.id)?.trial
    if (!own || !how) return { why: 'outside', path: outside }
    if (how.by === 'name' && swapped.length > 0) return { links: swapped }
    const path = join(own.dir, how.by === 'alias' ? aliasOf(trial) : trial.name)
    if (!isFree(path)) return { why: 'occupied', path }
    if (how.by === 'name') return { links: [path] }
    const namesake = join(dirname(outside), aliasOf(trial))
    if (!draft.isVacant(namesake)) return { why: 'outside', path: namesake }
    return aliased || mayHideCurrent(draft, trial, project, tool, how)
      ? { links: [path], aliased: true }
      : { why: 'settings', path: how.settingsFile(project) }
  }

  const routes: Routes = { links: new Set(), tools: [], leftOut: [], aliased: false }
  for (const tool of layout.tools.filter(({ installed, folderOnly }) => installed && !folderOnly)) {
    const route = routeOf(tool)
    if (!route) continue
    if ('why' in route) {
      routes.leftOut.push({ tool: tool.id, toolName: tool.name, ...route })
      continue
    }
    routes.tools.push(tool)
    for (const link of route.links) routes.links.add(link)
    if (route.aliased) routes.aliased = true
  }
  return routes
}
