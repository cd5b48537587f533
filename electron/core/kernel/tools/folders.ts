import { basename, join } from 'node:path'
import { clientsWith } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isFolder, overlaps, realPath } from '#core/foundation/disk/locate.ts'
import { allTools, knownProjects, mayHaveFolder, otherDirsOf, ownDirOf, type Tool } from './catalogue.ts'
import { readJson } from './read-json.ts'

/** One real folder of skills, however many tools and paths lead to it. */
export interface ToolFolder {
  dir: string
  /** Every spelling of its path, the real one included. */
  aliases: string[]
  project: string | null
  /** The kind of the skills that are found in it. */
  kind: 'found' | 'plugin' | 'builtin'
  plugin: string | null
  /** Tools whose own folder it is. */
  owners: Tool[]
  /** Installed programs that read it, as their own folder or besides. */
  readers: Tool[]
  /** Tells apart the ids of same-named skills. */
  label: string
  nested: boolean
  dotFolders: boolean
  /** Children that belong to a vendor. */
  vendorNames: string[]
  overlapsLibrary: boolean
}

export const overlapsLibrary = ({ paths }: Context, dir: string): boolean =>
  overlaps(dir, paths.root) || overlaps(dir, paths.skills)

/** Skills that come with a tool or its plugins. They are shown, and never touched. */
function vendorFolders(ctx: Context) {
  const builtIn = clientsWith('builtInSkills').map(({ id, builtInSkills }) => ({
    tool: id,
    kind: 'builtin' as const,
    name: null,
    dir: builtInSkills(ctx),
    project: null,
    enabled: true,
  }))
  const ofPlugins = clientsWith('plugins').flatMap(({ id, plugins }) =>
    plugins(ctx, { json: readJson }).map((plugin) => ({ tool: id, kind: 'plugin' as const, ...plugin })),
  )
  return [...builtIn, ...ofPlugins].filter(({ dir }) => isFolder(dir))
}

/** Every folder that a tool reads skills from, globally and in the known projects. */
export function toolFolders(
  ctx: Context,
  tools = allTools(ctx),
  projects = knownProjects(ctx),
): ToolFolder[] {
  const folders = new Map<string, ToolFolder>()
  const folderAt = (path: string, project: string | null, label: string): ToolFolder => {
    const dir = realPath(path)
    const folder: ToolFolder = folders.get(dir) ?? {
      dir,
      aliases: [dir],
      project,
      kind: 'found',
      plugin: null,
      owners: [],
      readers: [],
      label,
      nested: false,
      dotFolders: false,
      vendorNames: [],
      overlapsLibrary: overlapsLibrary(ctx, dir),
    }
    folders.set(dir, folder)
    if (!folder.aliases.includes(path)) folder.aliases.push(path)
    return folder
  }
  const addReader = (folder: ToolFolder, tool: Tool): void => {
    if (!tool.installed || tool.folderOnly || folder.readers.includes(tool)) return
    folder.readers.push(tool)
    folder.nested ||= tool.nested
    folder.dotFolders ||= tool.dotFolders
  }

  const likeliestFirst = tools.toSorted(
    (a, b) => Number(b.installed) - Number(a.installed) || Number(b.folderOnly) - Number(a.folderOnly),
  )
  for (const project of [null, ...projects]) {
    for (const tool of likeliestFirst) {
      const own = ownDirOf(tool, project)
      if (!own || !mayHaveFolder(tool, project, own)) continue
      const folder = folderAt(own, project, tool.id)
      folder.owners.push(tool)
      addReader(folder, tool)
    }
    for (const tool of tools.filter(({ installed }) => installed)) {
      for (const path of otherDirsOf(tool, project)) addReader(folderAt(path, project, tool.id), tool)
    }
  }

  for (const { tool: id, dir, kind, name: plugin, project, enabled } of vendorFolders(ctx)) {
    const folder = Object.assign(folderAt(dir, project, id), { kind, plugin, nested: kind === 'builtin' })
    if (enabled) folder.readers.push(...tools.filter((tool) => tool.id === id))
    folders.get(realPath(join(dir, '..')))?.vendorNames.push(basename(dir))
  }
  return [...folders.values()]
}
