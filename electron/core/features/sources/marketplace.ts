import { join, posix } from 'node:path'
import { parse } from 'jsonc-parser'
import { z } from 'zod'
import { Refusal } from '#shared/errors.ts'
import type { MarketplacePlugin } from '#shared/model/sources.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { checkedFolder } from './address.ts'

export const MARKETPLACE_FILE = '.claude-plugin/marketplace.json'

const elsewhereSchema = z.object({
  source: z.string(),
  repo: z.string().optional(),
  url: z.string().optional(),
  path: z.string().optional(),
  ref: z.string().optional(),
  sha: z.string().optional(),
})
const pluginSchema = z.object({
  name: z.string(),
  description: z.string().catch(''),
  source: z.union([z.string(), elsewhereSchema]),
  skills: z.union([z.array(z.string()), z.string().transform((one) => [one])]).optional(),
})
const marketplaceSchema = z.object({
  metadata: z.object({ pluginRoot: z.string().optional() }).optional(),
  plugins: z.array(pluginSchema.nullable().catch(null)),
})

export interface Plugin extends MarketplacePlugin {
  /** The repository that has it, if not the marketplace's own. `null` if it is not in git at all. */
  repository?: { url: string; ref: string | undefined } | null
  /** The folders that hold its skills. */
  folders: () => string[]
}

/** The plugins that a Claude marketplace lists. Any other source, or a damaged list, has none. */
export function pluginsIn(root: string): Plugin[] {
  const file = join(root, MARKETPLACE_FILE)
  const marketplace = entryAt(file)?.isFile()
    ? marketplaceSchema.safeParse(parse(textIfAny(file) ?? '')).data
    : undefined
  return (marketplace?.plugins ?? []).flatMap((plugin): Plugin[] => {
    if (!plugin) return []
    const { name, description, source, skills = ['.'] } = plugin
    const base =
      typeof source === 'string'
        ? posix.join(marketplace?.metadata?.pluginRoot ?? '.', source)
        : (source.path ?? '.')
    const folders = (): string[] => skills.map((folder) => checkedFolder(posix.join(base, folder)))
    if (typeof source === 'string') return [{ name, description, folders, elsewhere: false }]
    const url = source.repo ? `github:${source.repo}` : source.url
    return [
      {
        name,
        description,
        folders,
        elsewhere: true,
        repository: url ? { url, ref: source.sha ?? source.ref } : null,
      },
    ]
  })
}

export function requirePlugin(root: string, name: string): Plugin {
  const plugins = pluginsIn(root)
  const plugin = plugins.find((each) => each.name === name)
  if (!plugin)
    throw new Refusal('error.noSuchPlugin', {
      plugin: name,
      plugins: plugins.map((each) => each.name).join(', ') || '-',
    })
  if (plugin.repository === null) throw new Refusal('error.pluginNotInGit', { plugin: name })
  return plugin
}
