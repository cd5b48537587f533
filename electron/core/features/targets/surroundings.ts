import { dirname, join } from 'node:path'
import { entryAt, isReadable } from '#core/foundation/disk/locate.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { siblingsNamedIn } from '#core/foundation/skill-text/siblings.ts'
import { linkStaysInside } from '#core/foundation/trees/copy.ts'
import { leadsElsewhere, relativePathsIn, scriptBoundTo, scriptsIn } from '#core/foundation/trees/scripts.ts'
import { walkTree } from '#core/foundation/trees/tree.ts'

const MAX_SEARCHED_BYTES = 1_000_000

interface Surroundings {
  /** A link in it leads out of it. */
  linksOut: boolean
  /** What lies beside it and is named by its text or its scripts. */
  neighbours: string[]
  /** One of its scripts does nothing behind a link. */
  checksOwnPath: boolean
  /** True if, moved to `to`, it would miss packages or files from further out than its neighbours. */
  isLostAt: (to: string) => boolean
}

/** What a skill needs from around its folder. */
export function surroundingsOf(path: string): Surroundings {
  const entries = walkTree(path).map((entry) => ({ ...entry, file: join(path, entry.path) }))
  const scripts = scriptsIn(path)
  const documents = entries
    .filter(({ stats, file }) => stats.isFile() && /\.md$/i.test(file) && isReadable(file))
    .map((entry) => ({ file: entry.path, text: textIfAny(entry.file, MAX_SEARCHED_BYTES) ?? '' }))
    .filter(({ text }) => text.includes('../'))
  const names = [
    ...documents.flatMap(({ file, text }) => siblingsNamedIn(text, file.split('/').length - 1)),
    ...scripts.flatMap(({ siblings }) => siblings),
  ]
  const named = documents.flatMap(({ file, text }) => relativePathsIn(file, text))
  return {
    linksOut: entries.some(({ stats, file }) => stats.isSymbolicLink() && !linkStaysInside(path, file)),
    neighbours: [...new Set(names)]
      // A script that says `../assets` means the skill's own, if it has one.
      .filter((name) => !entryAt(join(path, name)))
      .map((name) => join(dirname(path), name))
      .filter((neighbour) => neighbour !== path && entryAt(neighbour)),
    checksOwnPath: scripts.some(({ checksOwnPath }) => checksOwnPath),
    isLostAt: (to) =>
      scriptBoundTo(scripts, path, path, to) !== undefined ||
      named.some((each) => leadsElsewhere(each, path, to)),
  }
}
