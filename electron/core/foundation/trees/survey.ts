import type { Dirent } from 'node:fs'
import { Refusal } from '#shared/errors.ts'
import { isContent, isPythonEnvironment } from '#core/foundation/disk/content.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { CARD_INDEX_PATH, cardAt } from '#core/foundation/skill-text/card-paths.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { listIfAllowed, MAX_SKILL_FILES, walkTree, type TreeEntry } from './tree.ts'

/** In a skill with too many files, a folder that holds more than this is left out. */
const BULK_FILES = 1000

const CARD_FOLDERS = ['references/', 'references/retired/']

/** SKILL.md and the cards have a history whatever else the folder holds. */
export const isAlwaysKept = (path: string): boolean =>
  isEntryName(path) || path === CARD_INDEX_PATH || cardAt(path) !== undefined

/** A folder whose content is unknown. Its path ends in a slash, or is empty for the skill's own folder. */
export interface Gap {
  folder: string
  cause: 'unreadable' | 'bulk'
}

export interface Survey {
  entries: TreeEntry[]
  gaps: Gap[]
}

function surveyBulky(root: string): Survey {
  const gaps: Gap[] = []
  const listed = (prefix: string): Dirent[] => {
    const children = listIfAllowed(`${root}/${prefix}`)
    if (!children) gaps.push({ folder: prefix, cause: 'unreadable' })
    return children?.filter(({ name }) => isContent(name)) ?? []
  }
  const pathsIn = (prefix: string, most: number): string[] => {
    const children = listed(prefix)
    if (prefix && isPythonEnvironment(children)) return []
    const paths: string[] = []
    for (const child of children) {
      const path = prefix + child.name
      paths.push(...(child.isDirectory() ? pathsIn(`${path}/`, BULK_FILES) : [path]))
      if (paths.length <= most) continue
      gaps.push({ folder: prefix, cause: 'bulk' })
      return []
    }
    return paths
  }
  const alwaysKept = ['', ...CARD_FOLDERS].flatMap((prefix) =>
    listed(prefix).flatMap(({ name }) => (isAlwaysKept(prefix + name) ? prefix + name : [])),
  )
  const paths = [...new Set([...pathsIn('', MAX_SKILL_FILES), ...alwaysKept])].sort(inTreeOrder)
  const entries = paths.flatMap((path) => {
    const stats = entryAt(`${root}/${path}`)
    return stats?.isFile() || stats?.isSymbolicLink() ? { path, stats } : []
  })
  return { entries, gaps }
}

/** The order of `walkTree`, in which a folder's files come where its name does. */
export const inTreeOrder = (a: string, b: string): number =>
  a.replaceAll('/', '\0') < b.replaceAll('/', '\0') ? -1 : 1

/** Like `walkTree`, but it never refuses a skill: it names the folders that it had to leave out. */
export function surveyFolder(root: string): Survey {
  const gaps: Gap[] = []
  try {
    return { entries: walkTree(root, (folder) => gaps.push({ folder, cause: 'unreadable' })), gaps }
  } catch (error) {
    if (error instanceof Refusal) return surveyBulky(root)
    throw error
  }
}
