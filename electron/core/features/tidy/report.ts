// Says what a tidy does, in a few plain lines.
import { message, type Message } from '#shared/messages.ts'
import type { ListSize, TidiedTool } from '#shared/model/tidy.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import { shortList } from '#core/foundation/disk/text.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import type { Tool } from '#core/kernel/tools/catalogue.ts'
import { sizedList, type SizedEntry } from '#core/features/targets/sized-list.ts'
import { isListed, type ListEntry, type ToolLists } from '#core/features/targets/tool-lists.ts'
import type { Movable } from './bystanders.ts'
import { nameBesideNamesake } from './plugins.ts'
import { REASONS } from './reasons.ts'
import { mustBeListed, type Verdict } from './verdict.ts'

const MOST_NAMED = 6

const distinct = (names: string[]): string[] => [...new Set(names)].sort()

export const naming = (names: string[]) => ({ count: names.length, skills: shortList(names, MOST_NAMED) })

export const canSearch = (tool: Tool): boolean => findClient(tool.id)?.connection !== undefined

function listedIn(lists: ToolLists, tool: Tool): SizedEntry[] {
  const { entries } = sizedList(lists, tool, null)
  return entries.filter(
    (entry) => (isListed(entry) || entry.state === 'dropped') && entry.folder.kind !== 'builtin',
  )
}

const sizeOf = (entries: SizedEntry[]): ListSize => ({
  skills: entries.length,
  tokens: entries.reduce((sum, { tokens }) => sum + tokens, 0),
})

function whyStuck(tool: Tool, stuck: ListEntry[], verdicts: Verdict[], movable: Movable): Message[] {
  const readersOf = ({ folder, at }: ListEntry): Tool[] =>
    folder.readers.filter((reader) => !movable.get(reader)?.has(at))
  const groups = Map.groupBy(stuck, (entry) => [entry.folder.dir, readersOf(entry).length].join())
  return [...groups.values()].map((entries) => {
    const [first] = entries as [ListEntry]
    const [path, readers] = [first.folder.dir, readersOf(first)]
    const params = { ...naming(distinct(entries.map(({ link_name }) => link_name))), path, tool: tool.name }
    const untidied = readers.find((reader) => !verdicts.some((each) => each.tool === reader))
    const typedIn = verdicts.find((each) => each.keepsTyped && readers.includes(each.tool))?.tool
    if (typedIn && !untidied) return message('tidy.staysForTyping', { ...params, others: typedIn.name })
    const other = untidied ?? readers.find((reader) => reader !== tool)
    return other
      ? message('tidy.staysShared', { ...params, others: other.name })
      : message('tidy.staysInPlace', params)
  })
}

const effectOnEditor = ({ tool, sparesEditor }: Verdict): Message[] =>
  findClient(tool.id)?.isAlsoInEditor ? [message(sparesEditor ? 'tidy.editorKeeps' : 'tidy.editorLoses')] : []

export interface Outcome {
  verdict: Verdict
  stuck: ListEntry[]
  inProjects: Message[]
  madeRoom: boolean
}

export function reportOn(
  { verdict, stuck, inProjects, madeRoom }: Outcome,
  before: ToolLists,
  after: ToolLists,
  all: Verdict[],
  movable: Movable,
): TidiedTool {
  const { tool, judge, keepsTyped, placed, toShow, toLink } = verdict
  const [was, is] = [listedIn(before, tool), listedIn(after, tool)]
  const names = new Set(is.map(({ link_name }) => link_name))
  const nameAfter = (name: string, plugin?: string | null): string =>
    plugin && names.has(nameBesideNamesake(plugin, name)) ? nameBesideNamesake(plugin, name) : name
  const titleOf = ({ plugin, link_name }: ListEntry): string =>
    plugin ? `${plugin}:${link_name}` : link_name
  const hidden = was
    .filter(({ link_name, plugin }) => !names.has(nameAfter(link_name, plugin)))
    .map(titleOf)
    .sort()
  const spares = hidden.filter((name) => placed.some((each) => each.isSpare && each.name === name))
  const reachable = hidden.filter((name) => !spares.includes(name))
  const hampered = distinct(
    verdict.unwanted.flatMap(({ name, skill }) =>
      reachable.includes(name) && mustBeListed(tool, skill) ? name : [],
    ),
  )
  const restored = distinct([...toShow, ...toLink].flatMap((each) => (each.hidden ? each.name : [])))

  const kept = new Set<string>()
  const keeps = REASONS.flatMap((reason) => {
    const staying = [...placed, ...toLink]
      .filter((each) => each.reason === reason)
      .map(({ name, entry }) => nameAfter(name, entry?.plugin))
    const unsaid = distinct(staying).filter((name) => names.has(name) && !kept.has(name))
    for (const name of unsaid) kept.add(name)
    return unsaid.length > 0 ? message(`tidy.keeps.${reason}`, naming(unsaid)) : []
  })
  const hides = keepsTyped
    ? 'tidy.hidesButTyped'
    : canSearch(tool)
      ? 'tidy.hidesButSearched'
      : 'tidy.hidesInLibrary'
  return {
    tool: tool.id,
    toolName: tool.name,
    before: sizeOf(was),
    after: sizeOf(is),
    kept: [...kept],
    hidden,
    restored,
    lines: [
      judge.goesBy,
      ...keeps,
      ...(restored.length > 0 ? [message('tidy.restores', naming(restored))] : []),
      ...(reachable.length > 0 ? [message(hides, naming(reachable))] : []),
      ...(hidden.length > 0 ? effectOnEditor(verdict) : []),
      ...(hampered.length > 0 ? [message('tidy.holdsBackCommands', naming(hampered))] : []),
      ...(spares.length > 0 ? [message('tidy.dropsSpares', naming(spares))] : []),
      ...whyStuck(tool, stuck, all, movable),
      ...inProjects,
      ...(madeRoom ? [message('tidy.room')] : []),
    ],
  }
}

/** For a tool whose agent could not find a hidden skill again. */
export function reportUntouched(tool: Tool, before: ToolLists, after: ToolLists): TidiedTool {
  return {
    tool: tool.id,
    toolName: tool.name,
    before: sizeOf(listedIn(before, tool)),
    after: sizeOf(listedIn(after, tool)),
    kept: [],
    hidden: [],
    restored: [],
    lines: [message(canSearch(tool) ? 'tidy.onlyInEditor' : 'tidy.cannotSearch', { tool: tool.id })],
  }
}

/** Names what a tool comes to list only because it reads a folder into which this plan puts another tool's skills. */
export function reportSpillover(before: ToolLists, after: ToolLists, verdicts: Verdict[]): Message[] {
  const { tools, folders } = before.layout
  const sharing = tools.filter(
    (tool) =>
      tool.installed &&
      !tool.folderOnly &&
      folders.some(
        ({ project, readers }) => project === null && readers.length > 1 && readers.includes(tool),
      ),
  )
  return sharing.flatMap((tool) => {
    const wanted = verdicts.find((verdict) => verdict.tool === tool)?.toLink ?? []
    const had = listedIn(before, tool)
    const names = new Set([...had.map(({ link_name }) => link_name), ...wanted.map(({ name }) => name)])
    const [places, uids] = [new Set(had.map(({ at }) => at)), new Set(had.map(({ uid }) => uid))]
    const gained = listedIn(after, tool).filter(
      ({ link_name, at, uid, folder }) =>
        !names.has(link_name) && !places.has(at) && !uids.has(uid) && folder.readers.length > 1,
    )
    return [...Map.groupBy(gained, ({ folder }) => folder.dir)].map(([path, entries]) =>
      message('tidy.alsoLists', {
        ...naming(distinct(entries.map(({ link_name }) => link_name))),
        tool: tool.name,
        path,
      }),
    )
  })
}

/** Call it once the draft has adopted, and before it does anything else to the library. */
export function reportAdoption({ changes, notices }: Draft, verdicts: Verdict[]): Message[] {
  const moved = changes.filter(({ action }) => action === 'move').length
  const merged = notices.filter(({ code }) => code === 'notice.merged').length
  const own = verdicts.flatMap(({ placed }) => placed).filter(({ entry }) => !entry.plugin)
  const differing = [...Map.groupBy(own, ({ name }) => name)]
    .filter(([, places]) => new Set(places.map(({ skill }) => skill.uid)).size > 1)
    .map(([name]) => name)
  return [
    ...(moved > 0 ? [message('tidy.adopts', { count: moved })] : []),
    ...(merged > 0 ? [message('tidy.merges', { count: merged })] : []),
    ...(moved > 0 && differing.length > 0
      ? [message('tidy.keepsVersions', naming(distinct(differing)))]
      : []),
    ...notices.filter(({ code }) => code === 'notice.notAdopted' || code === 'notice.sourceFound'),
  ]
}
