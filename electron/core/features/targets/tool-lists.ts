// Which skills a tool loads, from all its folders and plugins and under its own switches.
import { dirname, resolve, sep } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import type { ListState } from '#shared/model/targets.ts'
import type { Client, SettingsReader } from '#core/foundation/clients/common/client.ts'
import type { NamedSkill } from '#core/foundation/clients/common/listing.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import { MANUAL_FILE, MANUAL_FLAG } from '#core/foundation/clients/skill-rules.ts'
import type { PlacementRow, SkillRow } from '#core/foundation/db/rows.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { globalAliasOf, isGlobalAlias } from '#core/kernel/reading/global-aliases.ts'
import { placementsIn } from '#core/kernel/reading/ownership.ts'
import { otherDirsOf, type Tool } from '#core/kernel/tools/catalogue.ts'
import {
  SETTINGS_ON_DISK,
  settingsBytes,
  settingsReader,
  switchesOf,
} from '#core/kernel/tools/client-settings.ts'
import type { ToolFolder } from '#core/kernel/tools/folders.ts'
import { contentsAfter, contentsOf, type Contents } from './contents.ts'
import type { Layout } from './layout.ts'
import { rowsAfter } from './planned-layout.ts'

/** One skill at one place among a tool's folders. */
export interface ListEntry extends NamedSkill {
  uid: string
  at: string
  plugin: string | null
  folder: ToolFolder
  state: ListState
  /** Why it is `unloadable`. */
  fault?: Message
  /** What makes it `off`, `typed-only` or `name-only`: the tool's switch for it or for its plugin, or its own files. */
  by?: 'switch' | 'plugin' | 'skill'
}

/** By a tool's id. A skill is `hidden` only if it is so at every place where that tool loads it. */
export type ToolsOfSkill = Map<string, 'shown' | 'hidden'>

const SWITCHED = { on: 'described', off: 'off', manual: 'typed-only', 'name-only': 'name-only' } as const

/** The model is told of it. */
export const isListed = ({ state }: Pick<ListEntry, 'state'>): boolean =>
  state === 'described' || state === 'name-only' || state === 'crowded'

/** The model is told of it, or a person can call it. */
export const isLoaded = ({ state }: Pick<ListEntry, 'state'>): boolean =>
  state !== 'off' && state !== 'unloadable'

/** The tool's switch keeps it from the model, and it loads only when typed. */
export const isHidden = ({ state, by }: Pick<ListEntry, 'state' | 'by'>): boolean =>
  state === 'typed-only' && by === 'switch'

const unloadable = (fault: Message) => ({ state: 'unloadable' as const, fault })

/** What the skill's own files do to it in this client, if anything. */
function stateByFiles(
  facts: SkillRow | undefined,
  rules: Client['skillRules'],
): Partial<ListEntry> | undefined {
  if (!facts || !rules) return undefined
  const { entry_file: file, load_notes: notes } = facts
  if (file !== ENTRY_FILE) return unloadable(message('finding.entryCase', { file }))
  if (notes === '[]') return undefined
  const code = rules.skipsWith?.find((each) => notes.includes(`"${each}"`))
  if (code) return unloadable(message(code))
  const hidesItself =
    (rules.obeysManualFlag && notes.includes(MANUAL_FLAG)) ||
    (rules.manualOnly && notes.includes(MANUAL_FILE))
  return hidesItself ? { state: 'typed-only', by: 'skill' } : undefined
}

/** Reads settings as the draft's steps so far leave them. */
export const settingsAfter = (draft: Draft): SettingsReader =>
  settingsReader((file) => {
    const path = realPath(file)
    const isWritten = draft.steps.some((step) => step.kind === 'write' && step.path === path)
    return isWritten ? (draft.read(path) ?? undefined) : settingsBytes(file)
  })

/** Every tool's list: as it is now, or as the draft's steps so far leave it. */
export class ToolLists {
  readonly layout: Layout
  readonly read: SettingsReader
  readonly contents: Contents
  #draft: Draft | undefined
  #placedSteps: Map<string, Draft['steps'][number]> | undefined
  #after: { draft: Draft; planned: number; lists: ToolLists } | undefined

  constructor(layout: Layout, contents = contentsOf(layout), read = SETTINGS_ON_DISK) {
    this.layout = layout
    this.contents = contents
    this.read = read
  }

  /** Call it on the lists as they are now. */
  after(draft: Draft): ToolLists {
    const planned = draft.steps.length + draft.rows.length
    if (this.#after?.draft === draft && this.#after.planned === planned) return this.#after.lists
    const lists = new ToolLists(this.layout, contentsAfter(draft, this.contents), settingsAfter(draft))
    this.#after = { draft, planned, lists }
    lists.#draft = draft
    return lists
  }

  descriptionOf(uid: string): string {
    return (
      this.#draft?.parsed.get(uid)?.document.description ?? this.layout.skills.get(uid)?.description ?? ''
    )
  }

  /** In a project a tool reads that project's folders as well as the global ones. Plugins that are off count too. */
  foldersOf(tool: Tool, project: string | null): ToolFolder[] {
    return this.layout.folders.filter(
      (folder) =>
        (folder.readers.includes(tool) || folder.owners.includes(tool) || folder.vendor?.tool === tool.id) &&
        (folder.project === null || folder.project === project),
    )
  }

  /**
   * Every place where the tool meets a skill, before room is counted: `described` means that nothing holds it back.
   * It reads next to nothing from disk. `sizedList` has what the model really gets.
   */
  places(tool: Tool, project: string | null, folders = this.foldersOf(tool, project)): ListEntry[] {
    const { ctx } = this.layout
    const { skillRules: rules, plugins } = findClient(tool.id) ?? {}
    const projects = project === null ? [] : [project]
    const switches = switchesOf(ctx, tool.id, projects, this.read)
    const enabled = plugins?.enabled(ctx, projects, this.read)

    const stateOf = (entry: ListEntry, inFolder: string): Partial<ListEntry> | undefined => {
      const { vendor } = entry.folder
      if (vendor?.key && !enabled?.has(vendor.key)) return { state: 'off', by: 'plugin' }
      const own = SWITCHED[switches(entry) ?? 'on']
      if (own === 'off') return { state: own, by: 'switch' }
      if (rules && !vendor && !tool.nested && inFolder.includes('/'))
        return unloadable(message('list.tooDeep'))
      if (rules?.reservedNames?.includes(entry.link_name)) return unloadable(message('list.reservedName'))
      if (rules?.namePattern?.test(entry.name) === false) return unloadable(message('list.oddName'))
      const limit = rules?.longestDescription
      if (limit && this.descriptionOf(entry.uid).length > limit)
        return unloadable(message('list.descriptionTooLong', { limit }))
      const byFiles = stateByFiles(this.layout.skills.stored(entry.uid), rules)
      if (byFiles) return byFiles
      return own === 'described' ? undefined : { state: own, by: 'switch' }
    }

    return folders.flatMap((folder) =>
      [...(this.contents.get(folder.dir) ?? [])]
        .filter(([inFolder]) => tool.dotFolders || !inFolder.startsWith('.'))
        .map(([inFolder, uid]) => {
          const link_name = inFolder.slice(inFolder.lastIndexOf('/') + 1)
          // A skill that the draft adds has no row yet.
          const name = (this.layout.skills.stored(uid) ?? this.layout.skills.get(uid))?.name || link_name
          const [at, { plugin }] = [folder.dir + sep + inFolder.replaceAll('/', sep), folder]
          const entry: ListEntry = { uid, link_name, name, at, plugin, folder, state: 'described' }
          return Object.assign(entry, stateOf(entry, inFolder))
        }),
    )
  }

  #pinnedIn({ dir }: ToolFolder): PlacementRow[] {
    const stored = [...placementsIn(this.layout.ctx, dir).values()].filter(({ pinned }) => pinned)
    const rows = this.#draft && stored.length > 0 ? rowsAfter(this.#draft, 'sm_placements', stored) : stored
    return rows.filter((row) => row.pinned && row.dir === dir)
  }

  /** Where a place leads once the draft's links and copies are made. */
  #folderBehind({ at }: ListEntry): string {
    this.#placedSteps ??= new Map(
      this.#draft?.steps
        .filter(({ kind }) => kind === 'link' || kind === 'move')
        .map((step) => [step.path, step]),
    )
    const step = this.#placedSteps.get(at) ?? this.#placedSteps.get(realPath(at))
    if (!step) return realPath(at)
    return step.kind === 'link' ? realPath(resolve(dirname(step.path), step.target)) : step.path
  }

  /** Whether a tool lists two places of one skill only once. */
  #isSameTo(rules: Client['skillRules'], a: ListEntry, b: ListEntry): boolean {
    const { namesakes, goesByName } = rules ?? {}
    if (!namesakes || goesByName || this.#folderBehind(a) === this.#folderBehind(b)) return true
    return namesakes !== 'all listed' && a.link_name === b.link_name
  }

  /** What a conversation starts with: the places outside packages, without those whose skill or name came before. */
  entries(tool: Tool, project: string | null): ListEntry[] {
    const rules = findClient(tool.id)?.skillRules
    const { namesakes, goesByName } = rules ?? {}
    const isSecond = ({ folder }: ListEntry): number =>
      Number((folder.project === null) === (namesakes === 'project wins'))
    const atStart = this.foldersOf(tool, project).filter(({ inPackage }) => !inPackage)
    if (goesByName) {
      // Its own folder wins, then the others in the order of the tool table, then the rest.
      const others = [null, project].flatMap((scope) => otherDirsOf(tool, scope)).map(realPath)
      const rank = ({ owners, dir, isFromSettings }: ToolFolder): number => {
        if (isFromSettings && rules?.addedFoldersWin) return -2
        if (owners.includes(tool)) return -1
        return others.includes(dir) ? others.indexOf(dir) : others.length
      }
      atStart.sort((a, b) => rank(a) - rank(b))
    }
    const losing = namesakes === 'global wins' ? atStart.filter((folder) => folder.project) : []
    const pinned = losing.flatMap((folder) => this.#pinnedIn(folder))
    const makesWay = ({ folder, link_name, uid }: ListEntry): boolean =>
      (pinned.some(({ name, skill_uid }) => name === link_name || skill_uid === uid) ||
        losing.some(({ dir }) => dir !== folder.dir && this.contents.get(dir)?.has(link_name))) &&
      isGlobalAlias(folder.dir, globalAliasOf(link_name))
    const places = this.places(tool, project, atStart)
      .filter((entry) => !makesWay(entry))
      .sort((a, b) => Number(isLoaded(b)) - Number(isLoaded(a)) || isSecond(a) - isSecond(b))
    const [bySkill, byName] = [new Map<string, ListEntry>(), new Map<string, ListEntry>()]
    return places.flatMap((entry) => {
      const twin = bySkill.get(entry.uid)
      if (twin && (!isLoaded(entry) || this.#isSameTo(rules, twin, entry))) return []
      if (!twin) bySkill.set(entry.uid, entry)
      if (!namesakes || namesakes === 'all listed' || entry.plugin || !isLoaded(entry)) return entry

      const name = goesByName ? entry.name : entry.link_name
      const winner = byName.get(name)
      if (winner) return { ...entry, ...unloadable(message('list.shadowed', { path: winner.at })) }
      byName.set(name, entry)
      return entry
    })
  }

  /** By uid, the tools that load the skill anywhere. */
  toolsBySkill(): Map<string, ToolsOfSkill> {
    const tools = new Map<string, ToolsOfSkill>()
    const inUse = this.layout.folders.filter(({ dir }) => this.contents.get(dir)?.size)
    for (const [project, folders] of Map.groupBy(inUse, (folder) => folder.project)) {
      for (const tool of new Set(folders.flatMap(({ readers }) => readers))) {
        const read = folders.filter(({ readers }) => readers.includes(tool))
        for (const entry of this.places(tool, project, read).filter(isLoaded)) {
          const ofSkill: ToolsOfSkill = tools.get(entry.uid) ?? new Map()
          const isShown = !isHidden(entry) || ofSkill.get(tool.id) === 'shown'
          tools.set(entry.uid, ofSkill.set(tool.id, isShown ? 'shown' : 'hidden'))
        }
      }
    }
    return tools
  }
}
