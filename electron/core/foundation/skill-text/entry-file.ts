import { type Dirent } from 'node:fs'
import { join } from 'node:path'
import { targetAt } from '#core/foundation/disk/locate.ts'

export const ENTRY_FILE = 'SKILL.md'
export const isEntryName = (name: string): boolean => name.length === 8 && name.toLowerCase() === 'skill.md'

/** Which of a folder's children is its SKILL.md, in whatever letter case. */
export function entryAmong(folder: string, children: Dirent[]): string | undefined {
  const names = children
    .filter(
      (child) => isEntryName(child.name) && (child.isFile() || targetAt(join(folder, child.name))?.isFile()),
    )
    .map((child) => child.name)
  return names.includes(ENTRY_FILE) ? ENTRY_FILE : names[0]
}
