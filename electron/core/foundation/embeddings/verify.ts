import { hash } from 'node:crypto'
import { join } from 'node:path'
import { isReadable } from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { MODEL, type ModelFile } from './model.ts'

export const isPinned = (content: Buffer, file: ModelFile): boolean => hash('sha256', content) === file.sha256

/** The file's bytes, if they are the pinned ones. */
export function verifiedBytes(folder: string, file: ModelFile): Buffer | undefined {
  const path = join(folder, file.path)
  const content = isReadable(path) ? bytesIfAny(path, file.bytes) : undefined
  return content && isPinned(content, file) ? content : undefined
}

/** The files that are missing or are not the pinned ones. */
export const faultyFiles = (folder: string): ModelFile[] =>
  Object.values(MODEL.files).filter((file) => !verifiedBytes(folder, file))
