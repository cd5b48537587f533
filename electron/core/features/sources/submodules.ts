import { posix } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { gitCauseOf } from '#core/foundation/git/run-git.ts'
import type { Clone } from './clone.ts'

/** The settings in a repository's own file, such as `.gitmodules`. A damaged file has none. */
export async function settingsIn(
  ctx: Context,
  clone: Clone,
  id: string | undefined,
): Promise<Map<string, string>> {
  if (!id) return new Map()
  await clone.download(ctx, [{ id }])
  const listing = await clone
    .git(ctx, ['config', '--no-includes', '--blob', id, '-z', '--list'])
    .catch((error: unknown) => {
      if (gitCauseOf(error) === undefined) throw error
      return ''
    })
  return new Map(
    listing.matchAll(/([^\0\n]+)\n([^\0]*)\0/g).map(([, name = '', value = '']) => [name, value]),
  )
}

/** As git reads it, `../x` lies beside the repository. It never leads to another host. */
function resolved(url: string, parent: string): string {
  if (!/^\.\.?\//.test(url)) return url
  const [, host = '', path = ''] = /^(\w+:\/\/[^/]*|[^/\\]{2,}?:|)(.*)$/s.exec(parent) ?? []
  return host + posix.join(path.replaceAll('\\', '/'), url)
}

/** By path, the address of each submodule that git would clone, given the settings in `.gitmodules`. */
export function submoduleUrls(settings: Map<string, string>, parent: string): Map<string, string> {
  const urls = new Map<string, string>()
  for (const [name, path] of settings) {
    const section = /^(submodule\..+)\.path$/s.exec(name)?.[1]
    const url = section && settings.get(`${section}.url`)
    if (url && settings.get(`${section}.update`) !== 'none')
      urls.set(posix.join(path, '.').replace(/\/$/, ''), resolved(url, parent))
  }
  return urls
}
