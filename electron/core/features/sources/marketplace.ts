import { join, posix, relative, sep } from 'node:path'
import { parse } from 'jsonc-parser'
import { Refusal } from '#shared/errors.ts'
import type { MarketplacePlugin } from '#shared/model/sources.ts'
import type { ListedPlugin } from '#core/foundation/clients/common/client.ts'
import { clientsWith } from '#core/foundation/clients/registry.ts'
import { entryAt, realPath } from '#core/foundation/disk/locate.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { checkedFolder } from './address.ts'

export const MARKETPLACE_FILES = clientsWith('marketplace').map(({ marketplace }) => marketplace.file)

export interface Plugin extends MarketplacePlugin, Pick<ListedPlugin, 'repository'> {
  /** The folders that hold its skills. */
  folders: () => string[]
}

const dataIn = (file: string): unknown => (entryAt(file)?.isFile() ? parse(textIfAny(file) ?? '') : undefined)

/** The plugins that a marketplace lists. Any other source, or a damaged list, has none. */
export function pluginsIn(root: string): Plugin[] {
  return clientsWith('marketplace')
    .flatMap(({ marketplace }) => marketplace.plugins(dataIn(join(root, marketplace.file))))
    .map((plugin) => ({
      ...plugin,
      elsewhere: plugin.repository !== undefined,
      folders: () => plugin.folders.map((folder) => checkedFolder(folder)),
    }))
}

/** Where a source's manifests say that its skills are, as paths in the source. */
export interface Manifest {
  named: string[]
  /** Where the skills of a plugin are if it names none. */
  usual: string[]
}

/** `tops` are the folders of the source that may hold a manifest. */
export function manifestOf(root: string, tops: string[]): Manifest {
  const manifest: Manifest = { named: [], usual: [] }
  const real = (...parts: string[]): string =>
    relative(root, realPath(join(root, ...parts))).replaceAll(sep, '/')
  for (const { marketplace } of clientsWith('marketplace')) {
    for (const top of new Set(tops)) {
      const listed = marketplace
        .plugins(dataIn(join(root, top, marketplace.file)))
        .filter(({ repository }) => repository === undefined)
      const isPlugin = entryAt(join(root, top, marketplace.pluginFile)) !== undefined
      for (const { folder, folders } of isPlugin ? [...listed, { folder: '.', folders: [] }] : listed) {
        const own = marketplace.skillFolders(dataIn(join(root, top, folder, marketplace.pluginFile)))
        const named = [...folders, ...own.map((each) => posix.join(folder, each))]
          .map((each) => real(top, each.replace(/\/skill\.md$/i, '')))
          .filter((each) => each !== real(top, folder))
        manifest.named.push(...named)
        // A plugin that is the whole source has its documentation and tests in it too.
        const isWhole = real(top, folder) === real(top)
        if (named.length === 0 || !isWhole) manifest.usual.push(real(top, folder, isWhole ? 'skills' : ''))
      }
    }
  }
  return manifest
}

export function requirePlugin(root: string, name: string): Plugin {
  const plugins = pluginsIn(root)
  const plugin = plugins.find((each) => each.name === name)
  const listed = plugins.map((each) => each.name).join(', ') || '-'
  if (!plugin) throw new Refusal('error.noSuchPlugin', { plugin: name, plugins: listed })
  if (plugin.repository === null) throw new Refusal('error.pluginNotInGit', { plugin: name })
  return plugin
}
