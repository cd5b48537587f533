// What a sandboxed command prints goes to the agent's vendor unmasked. So it may read only what programs need to start.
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
  realPath,
} from '#core/foundation/disk/locate.ts'
import { searchPath } from '#core/foundation/processes/find-program.ts'
import { isCredentialFile } from '#core/foundation/secrets/files.ts'

/** Where Linux and macOS keep programs and their parts. A `*` at the end stands for the rest of a name. */
const SYSTEM = {
  '/': 'bin sbin lib* snap Applications nix/store gnu/store run/current-system sys/devices/system/cpu',
  '/usr': 'bin sbin lib* share include',
  '/usr/local': 'bin sbin lib* share include',
  '/etc': `alternatives ld.so.* ld-musl* nsswitch.conf passwd group hosts protocols services os-release
    localtime timezone locale.* terminfo mime.types papersize fonts crypto-policies
    ssl/certs ssl/cert.pem ssl/openssl.cnf pki/ca-trust pki/tls/cert.pem pki/tls/openssl.cnf
    python* perl java-* R texmf libreoffice ImageMagick*`,
  '/var': 'cache/fontconfig lib/texmf select db/dyld db/timezone db/xcode_select_link',
  '/System': 'Library Cryptexes Volumes/Preboot/Cryptexes',
  '/Library': 'Apple Developer/CommandLineTools Fonts Frameworks Java Perl Python Ruby TeX',
}

/** The sandbox gives a command its own devices and list of processes. */
const REPLACED = ['/dev', '/proc']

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
  'Frameworks',
  'etc/ca-certificates',
  'etc/openssl@3/openssl.cnf',
  'ssl/cacert.pem',
  'ssl/openssl.cnf',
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

function systemPaths(): string[] {
  const named = Object.entries(SYSTEM).flatMap(([folder, names]) =>
    names.split(/\s+/).flatMap((name) => {
      const path = join(folder, name)
      if (name.endsWith('*')) return entriesOf(folder).filter((each) => each.startsWith(path.slice(0, -1)))
      return existingRealPath(path) ? path : []
    }),
  )
  // A link such as /bin or /etc/localtime is needed under its own name too.
  return [...named.map((path) => join(realPath(dirname(path)), basename(path))), ...realPaths(named)]
}

/** The largest parts of `path` that hold none of `others`. */
function partsWithout(path: string, others: string[]): string[] {
  if (others.includes(path)) return []
  const holdsOne = others.some((other) => isInside(other, path))
  return holdsOne ? entriesOf(path).flatMap((entry) => partsWithout(entry, others)) : [path]
}

/** The programs on the PATH that `mayOpen` accepts, with their libraries. */
function programsOnPath(ctx: Context, home: string, mayOpen: (path: string) => boolean): string[] {
  const onPath = realSearchPath(ctx).filter((folder) => !isInside(home, folder))
  const programs = realPaths(onPath.flatMap(entriesOf)).filter(
    (path) => mayOpen(path) && isExecutable(path) && !isFolder(path) && !isCredential(path),
  )
  const binFolders = [...new Set([...onPath, ...programs.map(dirname)])].filter((folder) =>
    /^(?:s?bin|shims)$/.test(basename(folder)),
  )
  const libraries = binFolders
    .filter((folder) => ![home, '/'].includes(dirname(folder)))
    .flatMap((folder) => INSTALLED.map((name) => join(folder, '..', name)))
  const packages = programs.flatMap((path) => /^.*?\/node_modules(?=\/)/.exec(path) ?? [])
  // Any other folder, and one that also holds credentials, stays closed except for its programs.
  const folders = binFolders.filter((folder) => !entriesOf(folder).some(isCredential))
  return outermost([...folders, ...realPaths(libraries), ...packages, ...programs].filter(mayOpen))
}

/** `skillFolders` are the originals of the agent's masked copies. `run` holds its work and temporary folders. */
export function readLimits(ctx: Context, skillFolders: string[], run: string): ReadLimits {
  const home = realPath(ctx.paths.home)
  const logins = clientsWith('loginFiles').flatMap(({ loginFiles }) => loginFiles(ctx))
  const users = realPaths([home, ctx.paths.root, ...logins, ...skillFolders])
  const system = outermost(systemPaths()).flatMap((path) => partsWithout(path, users))
  // A PATH that lists the home folder, the temporary folder or one such as /opt must not open it.
  const mayOpen = (path: string): boolean =>
    !isInAny(path, system) && dirname(path) !== '/' && ![...users, run].some((each) => isInside(each, path))
  const open = [...system, ...programsOnPath(ctx, home, mayOpen)]
  return {
    open,
    closed: outermost(realPaths(entriesOf('/'))).filter((path) => !isInAny(path, [...open, ...REPLACED])),
    closedIn: (folder) =>
      realPaths([folder])
        .flatMap((path) => partsWithout(path, [...open, run]))
        .filter((path) => existingRealPath(path) === path),
  }
}
