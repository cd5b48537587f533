// What else a plugin brings, which goes when it is switched off.
import { basename, join, parse } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, peekFolder } from '#core/foundation/disk/locate.ts'
import { shortList, textIfAny } from '#core/foundation/disk/text.ts'
import { fields } from '#core/foundation/transcripts/json.ts'
import { walkTree } from '#core/foundation/trees/tree.ts'
import { SETTINGS_ON_DISK } from '#core/kernel/tools/client-settings.ts'
import { surroundingsOf } from '#core/features/targets/surroundings.ts'

const MOST_NAMED = 6
const MAX_SEARCHED_BYTES = 1_000_000
const OTHER_FILES = ['.lsp.json', '.app.json', 'output-styles', 'monitors', 'bin', 'settings.json']
const OTHER_FIELDS = ['lspServers', 'outputStyles', 'apps', 'monitors']

/** One sentence for each kind of part that the plugin at `root` has besides its skills. */
export function partsOf(root: string): Message[] {
  const manifests = peekFolder(root)
    .filter(({ name }) => /^\..+-plugin$/.test(name))
    .map(({ name }) => SETTINGS_ON_DISK.json(join(root, name, 'plugin.json')))
  const declared = (field: string): unknown[] =>
    manifests.flatMap((manifest) => [manifest[field] ?? []].flat())

  const filesIn = (folder: string): string[] => [
    ...peekFolder(join(root, folder)).flatMap(({ name }) => (name.startsWith('.') ? [] : parse(name).name)),
    ...declared(folder)
      .flatMap((each) => (typeof each === 'string' ? parse(each).name : Object.keys(fields(each))))
      .filter((name) => name !== folder),
  ]
  /** A field holds its entries, or names the files that do. */
  const keysOf = (field: string, usualFile: string): string[] =>
    [usualFile, ...declared(field)]
      .map((each) => (typeof each === 'string' ? SETTINGS_ON_DISK.json(join(root, each)) : fields(each)))
      .flatMap((data) => Object.keys(fields(data[field] ?? data)))

  const parts = {
    commands: filesIn('commands'),
    agents: filesIn('agents'),
    hooks: keysOf('hooks', 'hooks/hooks.json'),
    servers: keysOf('mcpServers', '.mcp.json'),
    other: [
      ...OTHER_FILES.filter((name) => entryAt(join(root, name))),
      ...OTHER_FIELDS.filter((field) => declared(field).length > 0),
    ],
  }
  return (Object.keys(parts) as (keyof typeof parts)[])
    .filter((kind) => parts[kind].length > 0)
    .map((kind) =>
      message(`tidy.plugin.${kind}`, { names: shortList([...new Set(parts[kind])], MOST_NAMED) }),
    )
}

/** True if a copy in the `library` folder would miss something of the plugin, other than the `skills` that come along. */
export function needsItsPlugin({ path }: SkillRow, skills: SkillRow[], library: string): boolean {
  const { linksOut, neighbours, isLostAt } = surroundingsOf(path)
  const namesTheRoot = (file: string): boolean =>
    /\$\{?\w*PLUGIN_(ROOT|DATA)\b/.test(textIfAny(join(path, file), MAX_SEARCHED_BYTES) ?? '')
  return (
    linksOut ||
    isLostAt(join(library, basename(path))) ||
    !neighbours.every((neighbour) => skills.some((skill) => skill.path === neighbour)) ||
    walkTree(path).some((entry) => /\.(md|sh|py|[cm]?[jt]s)$/i.test(entry.path) && namesTheRoot(entry.path))
  )
}
