import { posix } from 'node:path'
import { fields, list, text, type Fields } from '#core/foundation/transcripts/json.ts'
import type { ListedPlugin, Marketplace } from '../common/client.ts'

/** `source` is a folder below `root`, or says where else the plugin is. */
function pluginOf({ name, description, source, skills = '.' }: Fields, root: string): ListedPlugin[] {
  const named = [skills].flat()
  if (typeof name !== 'string' || !named.every((folder) => typeof folder === 'string')) return []
  const below = (...base: string[]): ListedPlugin => ({
    name,
    description: text(description) ?? '',
    folders: named.map((folder) => posix.join(...base, folder)),
  })
  if (typeof source === 'string') return [below(root, source)]

  const { source: kind, repo, url, path, sha, ref } = fields(source)
  if (typeof kind !== 'string') return []
  const address = text(repo) ? `github:${text(repo)}` : text(url)
  const repository = address ? { url: address, ref: text(sha) ?? text(ref) } : null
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
}
