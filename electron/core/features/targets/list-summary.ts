import { join } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import type { ListState, TargetStatus, ToolList } from '#shared/model/targets.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import { isFolder, isInaccessible, peekFolder, realPath } from '#core/foundation/disk/locate.ts'
import { entryAmong } from '#core/foundation/skill-text/entry-file.ts'
import { globalAliasOf, isGlobalAlias } from '#core/kernel/reading/global-aliases.ts'
import { pathOfPlacement, placementsIn } from '#core/kernel/reading/ownership.ts'
import { skillsInside } from '#core/kernel/skills/discover.ts'
import type { Tool } from '#core/kernel/tools/catalogue.ts'
import { measuredList } from '#core/kernel/tools/client-settings.ts'
import type { ToolFolder } from '#core/kernel/tools/folders.ts'
import { sizedList } from './sized-list.ts'
import type { ToolLists } from './tool-lists.ts'

/** Skills below the first level of a folder. No scan lists them, unless another tool loads them. */
function tooDeepIn(lists: ToolLists, { dir, vendorNames }: ToolFolder): string[] {
  const skills = lists.contents.get(dir)
  return (isInaccessible(dir) ? [] : peekFolder(dir))
    .filter((entry) => !entry.isFile() && !entry.name.startsWith('.'))
    .filter(({ name }) => !skills?.has(name) && !vendorNames.includes(name))
    .map(({ name }) => join(dir, name))
    .flatMap((path) => (entryAmong(path, peekFolder(path)) ? [] : skillsInside(path)))
}

/** Pinned copies that lose to a global skill of their name. That happens where `makeWayForPins` cannot help. */
function shadowedPins(lists: ToolLists, tool: Tool, project: string | null): [string, Message][] {
  const { ctx, skills } = lists.layout
  const { globalDir } = tool
  if (!project || !globalDir || findClient(tool.id)?.skillRules?.namesakes !== 'global wins') return []
  const dir = realPath(globalDir)
  const ours = placementsIn(ctx, dir)
  return lists
    .foldersOf(tool, project)
    .flatMap((folder) => (folder.project ? [...placementsIn(ctx, folder.dir).values()] : []))
    .filter(({ pinned, name }) => pinned && isFolder(join(globalDir, name)))
    .filter(({ name }) => !isGlobalAlias(dir, globalAliasOf(name)))
    .map((copy) => {
      const uid = lists.contents.get(dir)?.get(copy.name) ?? ''
      const about = { project, path: join(globalDir, copy.name), skill: skills.get(uid)?.id ?? copy.name }
      const fault = message(ours.has(copy.name) ? 'pin.losesToOurs' : 'pin.losesToOther', {
        ...about,
        tool: tool.id,
      })
      return [pathOfPlacement(copy), fault]
    })
}

export function summariseList(
  lists: ToolLists,
  tool: Tool,
  project: string | null,
): Pick<TargetStatus, 'list' | 'cost'> {
  const { ctx, skills: rows } = lists.layout
  const { entries, characters, bundled, wanted, room } = sizedList(lists, tool, project)
  const own = entries.filter(({ folder }) => folder.kind !== 'builtin')
  const idsIn = (state: ListState): string[] =>
    own.flatMap((entry) => (entry.state === state ? (rows.get(entry.uid)?.id ?? []) : []))

  const faults = new Map(
    own.flatMap(({ at, fault, folder }) => (fault && folder.project === project ? [[at, fault]] : [])),
  )
  for (const [path, fault] of shadowedPins(lists, tool, project)) faults.set(path, fault)
  const looksOneLevelDeep = !tool.nested && findClient(tool.id)?.skillRules !== undefined
  for (const folder of looksOneLevelDeep ? lists.foldersOf(tool, project) : []) {
    if (folder.kind !== 'found' || folder.project !== project || folder.overlapsLibrary) continue
    for (const path of tooDeepIn(lists, folder)) faults.set(path, message('list.tooDeep'))
  }
  const last = project === null && measuredList(ctx, tool.id)
  const list: ToolList = {
    skills: {
      described: idsIn('described'),
      'name-only': idsIn('name-only'),
      crowded: idsIn('crowded'),
      dropped: idsIn('dropped'),
      'typed-only': idsIn('typed-only'),
      off: idsIn('off'),
      unloadable: idsIn('unloadable'),
    },
    characters,
    bundled,
    hasNoLimit: room === null && findClient(tool.id)?.listing !== undefined,
    unloadable: [...faults].map(([path, fault]) => ({ path, fault })),
    measured: last
      ? { at: last.at, skills: last.skills, described: last.described, characters: last.characters }
      : null,
  }
  const cost = {
    skills: own.filter((entry) => entry.wanted > 0).length,
    tokens: own.reduce((sum, { tokens }) => sum + tokens, 0),
    characters: wanted - bundled,
    budgetCharacters: room && Math.max(room - bundled, 1),
  }
  return { list, cost }
}
