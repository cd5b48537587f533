import { list, type ReadEntry } from 'tar'
import type { PackedEntry } from './unpack.ts'

function describe({ path, type, mode = 0, size }: ReadEntry, isWrapped: boolean): PackedEntry | undefined {
  if (type === 'Directory') return undefined
  if (!['File', 'OldFile', 'ContiguousFile', 'SymbolicLink'].includes(type))
    throw new Error(`${path} is not a file or a symbolic link`)
  const kind = type === 'SymbolicLink' ? 'link' : mode & 0o100 ? 'executable' : 'file'
  return { path: path.replace(/^(?:\.\/)+/, '').replace(isWrapped ? /^[^/]+\// : /^$/, ''), size, kind }
}

/**
 * Goes through a `.tar.gz` file. `visit` may throw to stop at once, and returns a function if it wants the content.
 * `isWrapped` drops the one folder that holds everything, as in an npm package.
 */
export function readTarball(
  file: string,
  isWrapped: boolean,
  visit: (entry: PackedEntry) => ((bytes: Buffer) => void) | void,
): void {
  list({
    file,
    sync: true,
    strict: true,
    // Each piece is inflated at once, before the limits can be looked at again.
    maxReadSize: 65_536,
    onReadEntry(entry) {
      const packed = describe(entry, isWrapped)
      const take = packed && visit(packed)
      if (!take) return
      if (packed.kind === 'link') return take(Buffer.from(entry.linkpath ?? ''))
      const chunks: Buffer[] = []
      entry.on('data', (chunk) => void chunks.push(chunk)).on('end', () => take(Buffer.concat(chunks)))
    },
  })
}
