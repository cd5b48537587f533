import { closeSync, cpSync, fsyncSync, openSync, renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { nodeCrypto } from '#core/foundation/base/crypto.ts'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import { entryAt, errorCode, listFolder } from './locate.ts'
import { remove, withRetries } from './remove.ts'

export const rename = (from: string, to: string): void => withRetries(() => renameSync(from, to))

/** A hidden place next to `path`, which the same `purpose` finds again after a crash. */
export const hiddenBeside = (path: string, purpose: string, suffix: string): string =>
  join(dirname(path), `.skills-manager-${nodeCrypto().hash('sha256', purpose).slice(0, 12)}.${suffix}`)

/** The names depend on both paths, so that cleaning up after one move never deletes another move's original. */
const stagesOf = (from: string, to: string): { original: string; copy: string } => ({
  original: hiddenBeside(from, `${from}\0${to}`, 'old'),
  copy: hiddenBeside(to, `${from}\0${to}`, 'new'),
})

/** Windows flushes only what is open for writing, which a folder or a read-only file cannot be. */
function flush(path: string): void {
  if (WINDOWS) return
  const descriptor = openSync(path, 'r')
  try {
    fsyncSync(descriptor)
  } finally {
    closeSync(descriptor)
  }
}

function flushTree(path: string): void {
  const entry = entryAt(path)
  if (entry?.isDirectory()) for (const { name } of listFolder(path)) flushTree(join(path, name))
  if (entry?.isDirectory() || entry?.isFile()) flush(path)
}

/** A rename, or across file systems a copy whose every stage `settleMove` can recognise. */
export function moveEntry(from: string, to: string): void {
  try {
    rename(from, to)
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error
    const { original, copy } = stagesOf(from, to)
    // With a filter, Node copies entry by entry, which keeps folders' modes and names the path that failed.
    cpSync(from, copy, {
      recursive: true,
      verbatimSymlinks: true,
      preserveTimestamps: true,
      // Where case is ignored, `readme.md` would replace `README.md`.
      force: false,
      errorOnExist: true,
      filter: () => true,
    })
    // Without this, a power cut could come after one drive has removed the original and before the other has the copy.
    flushTree(copy)
    rename(from, original)
    rename(copy, to)
    flush(dirname(to))
    remove(original)
  }
}

function settleOneWay(from: string, to: string): void {
  const { original, copy } = stagesOf(from, to)
  // The original may be deleted only once its copy is seen in place, because the other drive may be unplugged.
  if (entryAt(original) && (entryAt(copy) || !entryAt(to))) {
    // If someone has taken its old place, the move can only go forward.
    if (entryAt(from)) rename(copy, to)
    else rename(original, from)
  }
  for (const leftover of [copy, original]) if (entryAt(leftover)) remove(leftover)
}

/** After an interrupted `moveEntry` in either direction, leaves the entry whole at exactly one of the two places. */
export function settleMove(here: string, there: string): void {
  settleOneWay(here, there)
  settleOneWay(there, here)
}
