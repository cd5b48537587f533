import { hash } from 'node:crypto'
import { join } from 'node:path'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import type { ModelFile } from './model.ts'

/** The file's bytes, if they are the pinned ones. */
export function verifiedBytes(folder: string, { path, bytes, sha256 }: ModelFile): Buffer | undefined {
  const content = bytesIfAny(join(folder, path), bytes)
  return content && hash('sha256', content) === sha256 ? content : undefined
}
