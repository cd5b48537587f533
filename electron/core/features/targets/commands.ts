// A tool may list the user's command files among its skills, where they take room too.
import { basename, join } from 'node:path'
import type { CommandSource, Listing } from '#core/foundation/clients/common/listing.ts'
import { isFolder, isReadable, peekFolder, targetAt } from '#core/foundation/disk/locate.ts'
import { parseSkill, readEntryBytes } from '#core/foundation/skill-text/document.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import { readFrontMatter } from '#core/foundation/skill-text/front-matter.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import { switchesOf } from '#core/kernel/tools/client-settings.ts'
import { hiddenIn } from '#core/kernel/records/hidden-rows.ts'
import type { Tool } from '#core/kernel/tools/catalogue.ts'
import { isLoaded, type ListEntry, type ToolLists } from './tool-lists.ts'

/** What a command takes of the list: as a name alone, and in full. */
export interface CommandSize {
  characters: number
  wanted: number
}

/** Also ends a loop of links. */
const DEEPEST = 4
const LONGEST_FIRST_LINE = 100

/** Gives each file with its command's name: `git/push.md` is `git:push`. */
function commandsIn(folder: string, prefix = '', depth = 1): [string, string][] {
  return peekFolder(folder).flatMap(({ name }): [string, string][] => {
    const path = join(folder, name)
    if (!isReadable(path)) return []
    if (isFolder(path)) return depth < DEEPEST ? commandsIn(path, `${prefix}${name}:`, depth + 1) : []
    return name.endsWith('.md') && targetAt(path)?.isFile() ? [[prefix + name.slice(0, -3), path]] : []
  })
}

function commandsAt({ path, name }: CommandSource): [name: string, file: string | undefined][] {
  if (name !== undefined) return [[name, path]]
  if (path === undefined || !isReadable(path)) return []
  return isFolder(path) ? commandsIn(path) : [[basename(path, '.md'), path]]
}

/** `undefined` if the model is not told of the command. */
function descriptionIn(
  file: string | undefined,
  source: CommandSource,
  { alsoShows }: Listing,
): string | undefined {
  if (source.description || file === undefined || !isReadable(file)) return source.description
  const bytes = readEntryBytes(file)
  const { description, manualOnly } = parseSkill(bytes, '', ENTRY_FILE)
  const { fields } = readFrontMatter(bytes?.toString() ?? '')
  const isDescribed = Boolean(fields.get('description'))
  if (manualOnly || (source.plugin && !isDescribed)) return undefined
  const summary = isDescribed ? description : description.slice(0, LONGEST_FIRST_LINE)
  return [summary, alsoShows && fields.get(alsoShows)].filter(Boolean).join(' - ')
}

/** A skill among `entries` takes the place of a command of its name. */
export function commandSizes(
  { layout: { ctx }, read }: ToolLists,
  tool: Tool,
  project: string | null,
  entries: ListEntry[],
): CommandSize[] {
  const listing = findClient(tool.id)?.listing
  const projects = project ? [project] : []
  const commands = (listing?.commands?.(ctx, projects, read) ?? []).flatMap((source) =>
    commandsAt(source).map(([name, file]) => ({ source, name, file })),
  )
  if (!listing || commands.length === 0) return []
  const switches = switchesOf(ctx, tool.id, projects, read)
  const taken = new Set(entries.filter(isLoaded).map(({ plugin, link_name }) => [plugin, link_name].join()))
  // Tidying may have left thousands of commands for the skills that it unlinked, and the model is told of none.
  for (const { name, how } of hiddenIn(ctx, tool.id)) if (how === 'unlinked') taken.add([null, name].join())
  return commands.flatMap(({ source, name, file }) => {
    const command = { link_name: name, name, plugin: source.plugin, folder: name }
    const [key, state] = [[source.plugin, name].join(), switches(command) ?? 'on']
    if (taken.has(key) || state === 'off' || state === 'manual') return []
    taken.add(key)
    const description = descriptionIn(file, source, listing)
    if (description === undefined) return []
    const wanted = listing.line(command, state === 'on' ? description : '').length
    return { characters: listing.line(command, '').length, wanted }
  })
}
