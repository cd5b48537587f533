import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { linkStaysInside } from '../disk/copy.ts'
import { entryAt, isReadable } from '../disk/locate.ts'
import { decodeText } from '../disk/text.ts'
import { walkTree } from '../disk/tree.ts'
import { siblingsNamedIn } from '../skill-text/siblings.ts'

const MAX_SEARCHED_BYTES = 1_000_000

/** What a skill needs from around its folder: whether a link leads out of it, and the neighbours that its text names. */
export function surroundingsOf(path: string): { linksOut: boolean; neighbours: string[] } {
  const entries = walkTree(path).map((entry) => ({ ...entry, file: join(path, entry.path) }))
  const names = entries
    .filter(
      ({ stats, file }) =>
        stats.isFile() &&
        stats.size < MAX_SEARCHED_BYTES &&
        /\.(md|sh|py|[cm]?[jt]s)$/i.test(file) &&
        isReadable(file),
    )
    .flatMap((entry) =>
      siblingsNamedIn(decodeText(readFileSync(entry.file)), entry.path.split('/').length - 1),
    )
  return {
    linksOut: entries.some(({ stats, file }) => stats.isSymbolicLink() && !linkStaysInside(path, file)),
    neighbours: [...new Set(names)]
      // A script that says `../assets` means the skill's own, if it has one.
      .filter((name) => !entryAt(join(path, name)))
      .map((name) => join(dirname(path), name))
      .filter((neighbour) => neighbour !== path && entryAt(neighbour)),
  }
}
