import { join } from 'node:path'
import { clientsWith } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { existingRealPath } from '#core/foundation/disk/locate.ts'
import { isCredentialFile } from '#core/foundation/secrets/files.ts'
import { walkTree } from '#core/foundation/trees/tree.ts'

const IN_HOME = [
  '.ssh',
  '.gnupg',
  '.aws',
  '.azure',
  '.kube',
  '.docker/config.json',
  '.config/gh',
  '.config/gcloud',
  '.password-store',
  '.env',
  '.netrc',
  '.npmrc',
  '.pypirc',
  '.pgpass',
  '.git-credentials',
  '.vault-token',
]

/**
 * The usual places of credentials, and those in the skills' own folders. A sandboxed command may read anything else,
 * because the programs that it runs can be installed anywhere, and what it prints goes to the model unmasked.
 */
export function unreadablePaths(ctx: Context, skillFolders: string[]): string[] {
  const inSkills = skillFolders.flatMap((folder) =>
    walkTree(folder).flatMap(({ path }) => (isCredentialFile(path) ? join(folder, path) : [])),
  )
  const logins = clientsWith('loginFiles').flatMap(({ loginFiles }) => loginFiles(ctx))
  return [...IN_HOME.map((path) => join(ctx.paths.home, path)), ...logins, ...inSkills].flatMap(
    (path) => existingRealPath(path) ?? [],
  )
}
