import { join } from 'node:path'
import { MAX_TEXT_BYTES } from '#shared/limits.ts'
import {
  isFolder,
  isInside,
  isReadable,
  peekFolder,
  realPath,
  targetAt,
} from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { isCardPath } from '#core/foundation/skill-text/card-paths.ts'

export interface CardFile {
  path: string
  /** Empty if the file is too large to read. */
  bytes: Buffer
  size: number
  changedAt: number
}

/** A skill's live cards as they are now. A link that leads out of the skill is not one of them. */
export function cardFilesIn(folder: string): CardFile[] {
  const references = join(folder, 'references')
  if (!isFolder(references)) return []
  const root = realPath(folder)
  return peekFolder(references)
    .map(({ name }) => `references/${name}`)
    .filter((path) => isCardPath(path) && isInside(realPath(join(folder, path)), root))
    .sort()
    .flatMap((path) => {
      const stats = targetAt(join(folder, path))
      if (!stats?.isFile() || !isReadable(join(folder, path))) return []
      const bytes = (stats.size <= MAX_TEXT_BYTES && bytesIfAny(join(folder, path))) || Buffer.alloc(0)
      return { path, bytes, size: stats.size, changedAt: stats.mtimeMs }
    })
}

/** Differs after any change to the files. It is FNV-1a, because loading `node:crypto` would slow a hook. */
export const checksumOf = (files: CardFile[]): string =>
  files
    .map(({ path, bytes, size }) => {
      let sum = 0x811c9dc5
      for (const byte of bytes) sum = Math.imul(sum ^ byte, 0x01000193)
      return `${path} ${size} ${sum}`
    })
    .join('\n')
