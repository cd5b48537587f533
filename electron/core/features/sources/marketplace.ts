import { join } from 'node:path'
import { parse } from 'jsonc-parser'
import { Refusal } from '#shared/errors.ts'
import type { MarketplacePlugin } from '#shared/model/sources.ts'
import type { ListedPlugin } from '#core/foundation/clients/common/client.ts'
import { clientsWith } from '#core/foundation/clients/registry.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { checkedFolder } from './address.ts'

export const MARKETPLACE_FILES = clientsWith('marketplace').map(({ marketplace }) => marketplace.file)

export interface Plugin extends MarketplacePlugin, Pick<ListedPlugin, 'repository'> {
  /** The folders that hold its skills. */
  folders: () => string[]
}

/** The plugins that a marketplace lists. Any other source, or a damaged list, has none. */
export function pluginsIn(root: string): Plugin[] {
  return clientsWith('marketplace')
    .flatMap(({ marketplace }) => {
      const file = join(root, marketplace.file)
      return entryAt(file)?.isFile() ? marketplace.plugins(parse(textIfAny(file) ?? '')) : []
    })
    .map((plugin) => ({
      ...plugin,
      elsewhere: plugin.repository !== undefined,
      folders: () => plugin.folders.map((folder) => checkedFolder(folder)),
    }))
}

export function requirePlugin(root: string, name: string): Plugin {
  const plugins = pluginsIn(root)
  const plugin = plugins.find((each) => each.name === name)
  const listed = plugins.map((each) => each.name).join(', ') || '-'
  if (!plugin) throw new Refusal('error.noSuchPlugin', { plugin: name, plugins: listed })
  if (plugin.repository === null) throw new Refusal('error.pluginNotInGit', { plugin: name })
  return plugin
}
