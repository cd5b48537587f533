// Paths here are relative to a source and have forward slashes. Its root is `.`.
import { posix } from 'node:path'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { CONFIG_FILE, EXECUTOR_FILE, MANIFEST_FILE } from '#core/kernel/manifests/stored.ts'
import { MARKETPLACE_FILES } from './marketplace.ts'
import type { PackedEntry } from './unpack.ts'

const PLUGIN_MANIFEST = /(?:^|\/)\.[\w-]+-plugin\/[^/]+\.json$/
const RUNNABLE_PART = /^(?:prompt\.md$|handler\.)/

/** Nearest first. */
export function parentsOf(path: string): string[] {
  const folder = posix.dirname(path)
  return folder === path ? [] : [folder, ...parentsOf(folder)]
}

export const isAt = (path: string, place: string): boolean =>
  place === '.' || `${path}/`.startsWith(`${place}/`)

/** The few files and folders of a repository that tell which skills and plugins it has, and the skills' folders. */
export function outlineOf<Entry extends PackedEntry>(
  entries: Entry[],
): { files: Entry[]; folders: string[]; skills: Set<string> } {
  const blobs = entries.filter(({ kind }) => kind !== 'folder')
  const isMarketplace = blobs.some(({ path }) => MARKETPLACE_FILES.includes(path))
  const foldersWith = (isWanted: (name: string) => boolean): Set<string> =>
    new Set(blobs.filter(({ path }) => isWanted(posix.basename(path))).map(({ path }) => posix.dirname(path)))
  const manifests = foldersWith((name) => name === MANIFEST_FILE)
  const described = foldersWith(isEntryName)
  // Other programs use this file name too, so outside a marketplace it does not prove a skill.
  const runnable = (
    isMarketplace ? manifests : manifests.intersection(foldersWith((name) => RUNNABLE_PART.test(name)))
  )
    .union(
      foldersWith((name) => name === CONFIG_FILE).intersection(foldersWith((name) => name === EXECUTOR_FILE)),
    )
    .difference(described)
  const files = blobs.filter(
    ({ path }) =>
      isEntryName(posix.basename(path)) ||
      runnable.has(posix.dirname(path)) ||
      MARKETPLACE_FILES.includes(path) ||
      PLUGIN_MANIFEST.test(path),
  )
  // A plugin may name any folder.
  const namesFolders = isMarketplace || files.some(({ path }) => PLUGIN_MANIFEST.test(path))
  return {
    files,
    folders: namesFolders ? [...foldersWith(() => true)] : [],
    skills: described.union(runnable),
  }
}
