// What a sandboxed command prints goes to the agent's vendor unmasked. So it may read the system's folders and the
// programs on the PATH, but none of the user's files.
import { basename, dirname, join } from 'node:path'
import { clientsWith } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { existingRealPath, isFolder, isInside, peekFolder } from '#core/foundation/disk/locate.ts'
import { searchPath } from '#core/foundation/processes/find-program.ts'
import { isCredentialFile } from '#core/foundation/secrets/files.ts'

/** The top-level folders of Linux and macOS that programs need. */
const SYSTEM =
  /^(?:s?bin|lib\w*|usr|etc|opt|dev|proc|sys|run|var|tmp|nix|gnu|snap|private|System|Library|Applications)$/

/** What a program needs beside its `bin` or `shims` folder, as nvm, pyenv, asdf, Homebrew and virtualenv lay it out. */
const INSTALLED = ['lib', 'lib64', 'libexec', 'pyvenv.cfg', 'version', 'versions', 'installs', 'Cellar', 'opt']

const realPaths = (paths: string[]): string[] => [...new Set(paths.flatMap((path) => existingRealPath(path) ?? []))]

const entriesOf = (folder: string): string[] => peekFolder(folder).map(({ name }) => join(folder, name))

const isInAny = (path: string, folders: string[]): boolean => folders.some((folder) => isInside(path, folder))

const outermost = (paths: string[]): string[] =>
  paths.filter((path) => !paths.some((other) => other !== path && isInside(path, other)))

/** The programs that are installed inside `closed`, with their libraries. */
function programsIn(ctx: Context, closed: string[], home: string) {
  // A PATH that lists the home folder itself must not open it.
  const mayOpen = (path: string): boolean => isInAny(path, closed) && !closed.some((each) => isInside(each, path))
  const onPath = realPaths(searchPath(ctx.env)).filter(mayOpen)
  const entries = onPath.flatMap(entriesOf)
  const programs = realPaths(entries.filter((path) => !isCredentialFile(basename(path)))).filter((path) => !isFolder(path))
  const binFolders = [...new Set([...onPath, ...programs.map(dirname)])].filter((folder) =>
    /^(?:bin|shims)$/.test(basename(folder)),
  )
  const libraries = binFolders
    .filter((folder) => dirname(folder) !== home)
    .flatMap((folder) => INSTALLED.map((name) => join(folder, '..', name)))
  return {
    readable: outermost(realPaths([...onPath, ...binFolders, ...libraries, ...programs]).filter(mayOpen)),
    credentials: realPaths(entries.filter((path) => isCredentialFile(basename(path)))),
  }
}

/** `skillFolders` are the originals of the agent's masked copies. */
export function readLimits(ctx: Context, skillFolders: string[]): Record<'unreadable' | 'readable', string[]> {
  const [home = ''] = realPaths([ctx.paths.home])
  const topLevel = entriesOf('/').filter((path) => !SYSTEM.test(basename(path)) && isFolder(path))
  const logins = clientsWith('loginFiles').flatMap(({ loginFiles }) => loginFiles(ctx))
  const closed = realPaths([home, ctx.paths.root, ...topLevel, ...logins, ...skillFolders])
  const { readable, credentials } = programsIn(ctx, closed, home)
  return { unreadable: [...outermost(closed), ...credentials.filter((path) => isInAny(path, readable))], readable }
}
