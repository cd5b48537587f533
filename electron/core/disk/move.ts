import { chmodSync, cpSync, renameSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { hashOf } from '../storage/snapshots.ts'
import { entryAt, errorCode, listFolder } from './locate.ts'

const besides = (path: string, suffix: string): string =>
  join(dirname(path), `.skills-manager-${hashOf(path).slice(0, 12)}.${suffix}`)

/** Deletes for good, read-only folders included. Only for a spare copy of our own, or a clean-up. */
export function discard(path: string): void {
  if (entryAt(path)?.isDirectory()) {
    chmodSync(path, 0o700)
    for (const { name } of listFolder(path)) discard(join(path, name))
  }
  rmSync(path, { recursive: true, force: true })
}

/** A rename, or across file systems a copy whose every stage `settleMove` can recognise. */
export function moveEntry(from: string, to: string): void {
  try {
    renameSync(from, to)
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error
    cpSync(from, besides(to, 'new'), { recursive: true, verbatimSymlinks: true, preserveTimestamps: true })
    renameSync(from, besides(from, 'old'))
    renameSync(besides(to, 'new'), to)
    discard(besides(from, 'old'))
  }
}

/** After an interrupted `moveEntry`, leaves the entry whole at exactly one of the two places. */
export function settleMove(from: string, to: string): void {
  const [original, copy] = [besides(from, 'old'), besides(to, 'new')]
  if (entryAt(original) && entryAt(copy)) renameSync(original, from)
  for (const leftover of [copy, original]) discard(leftover)
}
