import { posix } from 'node:path'
import { fields, list, text, type Fields } from '#core/foundation/transcripts/json.ts'
import type { ListedPlugin, Marketplace } from '../common/client.ts'

/** `source` is a folder below `root`, or says where else the plugin is. */
function pluginOf({ name, description, source = '.', skills = '.' }: Fields, root: string): ListedPlugin[] {
  const named = [skills].flat()
  if (typeof name !== 'string' || !named.every((folder) => typeof folder === 'string')) return []
  const below = (...base: string[]): ListedPlugin => ({
    name,
    description: text(description) ?? '',
    folder: posix.join(...base),
    folders: named.map((folder) => posix.join(...base, folder)),
  })
  if (typeof source === 'string') return [below(root, source)]

  const { source: kind, repo, url, path, sha, ref, version, registry, package: packed } = fields(source)
  if (typeof kind !== 'string') return []
  // Another registry's package must not be taken for the one of that name in the user's.
  const npm = text(packed) && !registry ? `npm:${text(packed)}` : undefined
  const address = text(repo) ? `github:${text(repo)}` : (text(url) ?? npm)
  const repository = address ? { url: address, ref: text(sha) ?? text(ref) ?? text(version) } : null
  return [{ ...below(text(path) ?? '.'), repository }]
}

export const marketplace: Marketplace = {
  file: '.claude-plugin/marketplace.json',
  plugins(data) {
    const { plugins, metadata } = fields(data)
    return list(plugins).flatMap((plugin) =>
      pluginOf(fields(plugin), text(fields(metadata).pluginRoot) ?? '.'),
    )
  },
  pluginFile: '.claude-plugin/plugin.json',
  skillFolders: (data) => [fields(data).skills].flat().filter((folder) => typeof folder === 'string'),
}
