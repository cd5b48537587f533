import { join } from 'node:path'
import { causeOf } from '#shared/errors.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import { existingRealPath, listFolder, peekFolder } from '#core/foundation/disk/locate.ts'
import { entryAmong } from '#core/foundation/skill-text/entry-file.ts'

export interface Discovered {
  /** Relative to the folder searched, with forward slashes. */
  name: string
  realPath: string
}

export interface Search {
  /** How many levels of plain folders may lie above a skill. */
  nesting: number
  dotFolders: boolean
  /** Entries that need no look, by relative name. */
  skip: (name: string, isLink: boolean) => boolean
  onTrouble: (trouble: { path: string; cause: string }) => void
}

/** The skill folders in the real folder `root`. Links to skills count; links to anything else are not entered. */
export function discoverSkills(root: string, search: Search): Discovered[] {
  const found: Discovered[] = []
  const visit = (name: string, isLink: boolean, depth: number): void => {
    const path = join(root, name)
    try {
      const children = listFolder(path)
      if (name && entryAmong(path, children)) {
        found.push({ name, realPath: (isLink && existingRealPath(path)) || path })
      } else if (!isLink && depth <= search.nesting) {
        for (const child of children) {
          if (!child.isDirectory() && !child.isSymbolicLink()) continue
          if (!isContent(child.name) || child.name.startsWith('.skills-manager')) continue
          if (child.name.startsWith('.') && !search.dotFolders) continue
          const childName = name ? `${name}/${child.name}` : child.name
          if (!search.skip(childName, child.isSymbolicLink()))
            visit(childName, child.isSymbolicLink(), depth + 1)
        }
      }
    } catch (error) {
      search.onTrouble({ path, cause: causeOf(error) })
    }
  }
  visit('', false, 0)
  return found
}

/** The skill folders below a folder, which may itself be a skill or a link. What cannot be read is passed over. */
export function skillsInside(path: string): string[] {
  const search = { nesting: 2, dotFolders: false, skip: () => false, onTrouble: () => {} }
  return peekFolder(path)
    .filter((child) => !child.isFile() && isContent(child.name) && !child.name.startsWith('.'))
    .map(({ name }) => join(path, name))
    .flatMap((folder) =>
      entryAmong(folder, peekFolder(folder))
        ? folder
        : discoverSkills(folder, search).map(({ name }) => join(folder, name)),
    )
}
