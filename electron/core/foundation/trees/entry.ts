import { join } from 'node:path'
import { isEntryName } from '../skill-text/entry-file.ts'
import type { ManifestEntry, Tree } from './tree.ts'

/** The file that holds SKILL.md's text in a manifest: itself, or what it links to inside the skill. */
export function entryFileIn(manifest: Tree): ManifestEntry | undefined {
  const entry = manifest.find(({ path }) => isEntryName(path))
  return entry && 'link' in entry
    ? (manifest.find(({ path }) => join(path) === join(entry.link)) ?? entry)
    : entry
}
