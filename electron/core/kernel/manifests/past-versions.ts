// Helps to turn a past version of a runnable skill back into a folder.
import { mkdtempSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Manifest } from '#shared/model/runnable.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import { entryAt, peekFolder } from '#core/foundation/disk/locate.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { readManifest } from './read.ts'
import { CONFIG_FILE, MANIFEST_FILE, MANIFEST_SOURCES } from './stored.ts'

export function inScratchFolder<Result>(work: (folder: string) => Result): Result {
  const folder = mkdtempSync(join(tmpdir(), 'skills-manager-version-'))
  try {
    return work(folder)
  } finally {
    remove(folder)
  }
}

/** The sound manifest of a version that is not on the disk. `read` gives its files by relative path. */
export function manifestAmong(read: (path: string) => string | Buffer | null): Manifest | null {
  if (read(MANIFEST_FILE) === null && read(CONFIG_FILE) === null) return null
  return inScratchFolder((folder) => {
    for (const name of MANIFEST_SOURCES) {
      const content = read(name)
      if (content !== null) writeFileSync(join(folder, name), content)
    }
    return readManifest(folder)?.manifest ?? null
  })
}

/** What the history skips and the code may need, such as installed dependencies. */
export function unkeptIn(root: string, prefix = ''): string[] {
  return peekFolder(join(root, prefix)).flatMap((child) => {
    const path = join(prefix, child.name)
    if (child.name === '.git') return []
    if (!isContent(child.name)) return [path]
    if (!child.isDirectory()) return []
    return entryAt(join(root, path, 'pyvenv.cfg')) ? [path] : unkeptIn(root, path)
  })
}
