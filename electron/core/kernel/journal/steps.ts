import { mkdirSync, readFileSync, rmdirSync, unlinkSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import type { Task } from '#core/foundation/base/second-thread.ts'
import { hashOf, type Snapshots } from '#core/foundation/db/snapshots.ts'
import { linksWorkIn, tryLink } from '#core/foundation/disk/link.ts'
import {
  entryAt,
  errorCode,
  isFolder,
  isWritable,
  linkTextAt,
  listFolder,
  targetAt,
} from '#core/foundation/disk/locate.ts'
import { STRICTEST_DISK } from '#core/foundation/disk/portable.ts'
import { misfitsIn } from '#core/foundation/trees/copy.ts'
import { moveEntry, settleMove } from '#core/foundation/disk/move.ts'
import { withRetries } from '#core/foundation/disk/remove.ts'
import { replaceFile, settleReplace } from '#core/foundation/disk/replace.ts'

/** A file's bytes in the snapshots, or `null` for no file. */
export type FileState = { hash: string; mode: number } | null

/** The only ways in which the core changes a user's disk. Each can be taken back by looking at the disk alone. */
export type Step =
  | { kind: 'mkdir' | 'rmdir'; path: string }
  /** `sure`: the link must lead somewhere once it is made. */
  | { kind: 'link' | 'unlink'; path: string; target: string; sure?: true }
  /** `staged`: `from` is a copy of our own. `treeHash` is set for a tracked copy, which undo must not lose edits to. */
  | { kind: 'move'; from: string; path: string; staged?: true; treeHash?: string }
  /** `unflushed`: the file holds nothing of the user's, and is not worth a wait for the disk. */
  | { kind: 'write'; path: string; before: FileState; after: FileState; unflushed?: true }

export type LinkStep = Step & { kind: 'link' | 'unlink' }

/** The step did nothing, and what it met is not ours to take back. */
export class Obstacle extends Refusal {
  readonly step: Step

  constructor(step: Step, path = step.path) {
    super('error.changedMeanwhile', { path })
    this.step = step
  }
}

/** The file system, or the user's rights on it, allows no link here. */
export class LinksUnsupported extends Refusal {
  readonly dir: string

  constructor(path: string, code: 'error.noLinks' | 'error.folderUnfit' = 'error.noLinks') {
    super(code, { path })
    this.dir = dirname(path)
  }
}

function inverseOf(step: Step): Step {
  switch (step.kind) {
    case 'mkdir':
    case 'rmdir':
      return { kind: step.kind === 'mkdir' ? 'rmdir' : 'mkdir', path: step.path }
    case 'link':
    case 'unlink':
      return { kind: step.kind === 'link' ? 'unlink' : 'link', path: step.path, target: step.target }
    case 'move':
      return { kind: 'move', from: step.path, path: step.from }
    case 'write':
      return { ...step, before: step.after, after: step.before }
  }
}

export function isLinkTo(path: string, target: string): boolean {
  const text = linkTextAt(path)
  // A junction reads back with a trailing separator.
  return text === target || (WINDOWS && text !== undefined && resolve(text) === resolve(target))
}

function holds(path: string, state: FileState): boolean {
  const entry = entryAt(path)
  if (!entry || !state) return !entry && !state
  return entry.isFile() && hashOf(readFileSync(path)) === state.hash
}

/** The path that is not as the step expects, if any. */
function obstacleTo(step: Step): string | undefined {
  switch (step.kind) {
    case 'mkdir':
    case 'rmdir':
      return undefined
    case 'link':
      return entryAt(step.path) && step.path
    case 'unlink':
      return isLinkTo(step.path, step.target) ? undefined : step.path
    case 'move':
      return entryAt(step.from) ? entryAt(step.path) && step.path : step.from
    case 'write':
      return holds(step.path, step.before) ? undefined : step.path
  }
}

/** If it throws, it has made nothing. */
function makeLink(step: LinkStep): void {
  const { path, target, sure } = step
  try {
    if (!tryLink(target, path)) throw new LinksUnsupported(path)
  } catch (error) {
    throw errorCode(error) === 'EEXIST' ? new Obstacle(step) : withPlace(error, step)
  }
  // A junction to a network drive can be made, and leads nowhere.
  if (!sure || targetAt(path)?.isDirectory()) return
  withRetries(() => unlinkSync(path))
  throw new LinksUnsupported(path)
}

export const LINK: Task<LinkStep, void> = {
  name: 'link',
  run: makeLink,
  takeBack({ path, target }) {
    if (isLinkTo(path, target)) withRetries(() => unlinkSync(path))
  },
}

/** How disks refuse a link or a name. */
const MISFIT = new Set(['EPERM', 'ENOTSUP', 'ENOSYS', 'EINVAL', 'ENOENT', 'EILSEQ', 'ERR_FS_CP_EEXIST'])

function move({ from, path }: Step & { kind: 'move' }): void {
  try {
    moveEntry(from, path)
  } catch (error) {
    if (!MISFIT.has(errorCode(error) ?? '') || !entryAt(from)?.isDirectory() || !isWritable(dirname(path)))
      throw error
    const { links, names } = misfitsIn(from, STRICTEST_DISK)
    if ((links || names) && !linksWorkIn(dirname(path))) throw new LinksUnsupported(path, 'error.folderUnfit')
    const isName = names || errorCode(error) === 'ERR_FS_CP_EEXIST'
    throw isName ? new Refusal('error.folderUnfit', { path }) : error
  }
}

/** Node names a link's target or a hidden copy of ours, which is not where a person should look. */
function withPlace(error: unknown, step: Step): unknown {
  const folder = dirname(step.path)
  if (errorCode(error) === 'ENOENT' && !isFolder(folder))
    return new Refusal('error.vanished', { path: folder })
  const ends = step.kind === 'move' ? [dirname(step.from), folder] : [folder]
  const path = ends.find((end) => !isWritable(end))
  return path && errorCode(error) ? Object.assign(error as Error, { path }) : error
}

export function assertClear(step: Step): void {
  // Making a link never overwrites, so it needs no look first.
  const obstacle = step.kind === 'link' ? undefined : obstacleTo(step)
  if (obstacle) throw new Obstacle(step, obstacle)
}

export function applyStep(step: Step, snapshots: Snapshots): void {
  assertClear(step)
  try {
    changeDisk(step, snapshots)
  } catch (error) {
    throw withPlace(error, step)
  }
}

function changeDisk(step: Step, snapshots: Snapshots): void {
  switch (step.kind) {
    case 'mkdir':
      if (!isFolder(step.path)) mkdirSync(step.path)
      return
    case 'rmdir':
      if (entryAt(step.path)?.isDirectory() && listFolder(step.path).length === 0)
        withRetries(() => rmdirSync(step.path))
      return
    case 'link':
      return makeLink(step)
    case 'unlink':
      return withRetries(() => unlinkSync(step.path))
    case 'move':
      return move(step)
    case 'write':
      if (!step.after) return withRetries(() => unlinkSync(step.path))
      return replaceFile(step.path, snapshots.get(step.after.hash), step.after.mode, !step.unflushed)
  }
}

/** Takes back whichever of `steps` happened. Anything that someone has changed since is left alone. */
export function reverseSteps(steps: Step[], snapshots: Snapshots): void {
  for (const step of steps.toReversed()) {
    if (step.kind === 'move') settleMove(step.from, step.path)
    if (step.kind === 'write') settleReplace(step.path)
    const inverse = inverseOf(step)
    if (obstacleTo(inverse)) continue
    if (inverse.kind !== 'rmdir' && inverse.kind !== 'unlink')
      mkdirSync(dirname(inverse.path), { recursive: true })
    applyStep(inverse, snapshots)
  }
}
