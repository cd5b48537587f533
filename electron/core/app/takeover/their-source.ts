import { isAbsolute, resolve } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isFolder, overlaps, realPath } from '#core/foundation/disk/locate.ts'
import type { StoredOrigin } from '#core/kernel/skills/origin.ts'
import { checkedFolder, checkedRef, isCommitId } from '#core/features/sources/address.ts'
import type { TheirSource } from './their-records.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'

/** `owner/repo`, which for skills.sh is followed by the skill's id. */
const SHORTHAND = /^([a-z\d][a-z\d-]*\/[\w.-]+)(?:[/@].*)?$/i
const TREE_PAGE = /^(https?:\/\/[^/]+\/[^/]+\/.+?)\/(?:-\/)?(?:tree|blob)\/([^/]+)\/?(.*)$/
const REMOTE = /^(?:(?:https?|ssh|git|file):\/\/|\w[\w.-]*@)(?![^/]*@-)[\w/[][^\p{Cc}]*$/u

function gitOrigin({ location, branch, folder, revision }: TheirSource): StoredOrigin {
  const repository = SHORTHAND.exec(location)?.[1]
  const [, site, pageRef, pageFolder] = TREE_PAGE.exec(location) ?? []
  const url = withoutCredentials(repository ? `https://github.com/${repository}` : (site ?? location))
  if (!REMOTE.test(url) && !isAbsolute(url)) throw new Refusal('error.badProtocol', { url })
  const path = folder || pageFolder
  return {
    kind: 'git',
    url,
    ref: checkedRef(branch || pageRef),
    path: path ? checkedFolder(path) || '.' : null,
    revision: revision && isCommitId(revision) ? revision : null,
    base: null,
  }
}

/** Refuses a source that is not safe to hand to git. `undefined` is one that no update can come from. */
export function originFrom({ paths }: Context, source: TheirSource): StoredOrigin | undefined {
  if (source.type === 'git' || source.type === 'skillssh') return gitOrigin(source)
  // An `import` came from a tool's folder, which has since become a link to the library, or a copy of it.
  if (source.type !== 'local' || !isAbsolute(source.location)) return undefined
  const url = resolve(source.location)
  if (overlaps(realPath(url), paths.skills)) return undefined
  const kind = /\.(?:zip|skill)$/i.test(url) && !isFolder(url) ? 'archive' : 'folder'
  return { kind, url, ref: null, path: null, revision: null, base: null }
}
