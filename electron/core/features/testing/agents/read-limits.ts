// What a sandboxed command prints goes to the agent's vendor unmasked. So it may read the system's folders and the
// programs on the PATH, but none of the user's files.
import { basename, dirname, join } from 'node:path'
import type { ReadLimits } from '#core/foundation/clients/common/recipe.ts'
import { clientsWith } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import {
  existingRealPath,
  isExecutable,
  isFolder,
  isInside,
  peekFolder,
} from '#core/foundation/disk/locate.ts'
import { searchPath } from '#core/foundation/processes/find-program.ts'
import { isCredentialFile } from '#core/foundation/secrets/files.ts'

/** The top-level folders of Linux and macOS that programs need. */
const SYSTEM =
  /^(?:s?bin|lib\w*|usr|etc|opt|dev|proc|sys|run|var|nix|gnu|snap|private|System|Library|Applications)$/

/** Where Linux mounts removable drives, and containers their secrets. */
const MOUNTED = ['/run/media', '/run/secrets']

/** What a program needs beside its `bin` or `shims` folder, as nvm, pyenv, asdf, Volta, Homebrew and virtualenv lay it out. */
const INSTALLED = [
  'lib',
  'lib64',
  'libexec',
  'pyvenv.cfg',
  'version',
  'versions',
  'installs',
  'tools',
  'Cellar',
  'opt',
]

const realPaths = (paths: string[]): string[] => [
  ...new Set(paths.flatMap((path) => existingRealPath(path) ?? [])),
]

const entriesOf = (folder: string): string[] => peekFolder(folder).map(({ name }) => join(folder, name))

const isInAny = (path: string, folders: string[]): boolean => folders.some((folder) => isInside(path, folder))

const outermost = (paths: string[]): string[] =>
  [...new Set(paths)].filter((path) => !paths.some((other) => other !== path && isInside(path, other)))

const isCredential = (path: string): boolean => isCredentialFile(basename(path))

/** A folder on the PATH may be reached through a link, as fnm's and Nix's are, and the link itself is not readable. */
export const realSearchPath = (ctx: Context): string[] => realPaths(searchPath(ctx.env))

/** The programs on the PATH that `mayOpen` accepts, with their libraries. */
function programsOnPath(ctx: Context, home: string, mayOpen: (path: string) => boolean): string[] {
  const onPath = realSearchPath(ctx).filter(mayOpen)
  const programs = realPaths(onPath.flatMap(entriesOf)).filter(
    (path) => isExecutable(path) && !isFolder(path) && !isCredential(path),
  )
  const binFolders = [...new Set([...onPath, ...programs.map(dirname)])].filter((folder) =>
    /^(?:bin|shims)$/.test(basename(folder)),
  )
  const libraries = binFolders
    .filter((folder) => dirname(folder) !== home)
    .flatMap((folder) => INSTALLED.map((name) => join(folder, '..', name)))
  const packages = programs.flatMap((path) => /^.*?\/node_modules(?=\/)/.exec(path) ?? [])
  // A folder that also holds credentials stays closed, except for its programs.
  const folders = [...onPath, ...binFolders].filter((folder) => !entriesOf(folder).some(isCredential))
  return outermost([...folders, ...realPaths(libraries), ...packages, ...programs].filter(mayOpen))
}

/** `skillFolders` are the originals of the agent's masked copies. */
export function readLimits(ctx: Context, skillFolders: string[]): ReadLimits {
  const [home = ''] = realPaths([ctx.paths.home])
  const topLevel = entriesOf('/').filter(isFolder)
  const isSystem = (path: string): boolean => SYSTEM.test(basename(path))
  const system = realPaths(topLevel.filter(isSystem))
  // Claude Code keeps files of its own in /tmp.
  const others = topLevel.filter((path) => !isSystem(path) && basename(path) !== 'tmp')
  const logins = clientsWith('loginFiles').flatMap(({ loginFiles }) => loginFiles(ctx))
  const closed = realPaths([
    ctx.paths.home,
    ctx.paths.root,
    ...others,
    ...MOUNTED,
    ...logins,
    ...skillFolders,
  ])
  // A PATH that lists the home folder itself must not open it.
  const mayOpen = (path: string): boolean =>
    (isInAny(path, closed) || !isInAny(path, system)) && !closed.some((each) => isInside(each, path))
  return { system, closed: outermost(closed), programs: programsOnPath(ctx, home, mayOpen) }
}
