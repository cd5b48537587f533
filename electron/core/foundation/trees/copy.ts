import {
  chmodSync,
  constants,
  copyFileSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  writeFileSync,
  type Dirent,
} from 'node:fs'
import { dirname, isAbsolute, join, posix, resolve } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Task } from '#core/foundation/base/second-thread.ts'
import { hashOf, type Snapshots } from '#core/foundation/db/snapshots.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import { tryLink } from '#core/foundation/disk/link.ts'
import { entryAt, existingRealPath, isInside, isReadable, listFolder } from '#core/foundation/disk/locate.ts'
import { canHold, STRICTEST_DISK, unholdable, type Disk } from '#core/foundation/disk/portable.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { standInsFor, writeStandIns, type Entry } from './stand-ins.ts'
import { inTreeOrder } from './survey.ts'
import { describeFile, treeHashOf, type ManifestEntry } from './tree.ts'

const MAX_COPIED_ENTRIES = 200_000
const ADDED_MODE = 0o644

interface SourceFile {
  size: number
  mode: number
  read: () => Buffer
}

type CopyItem =
  | { kind: 'folder' | 'file'; path: string; from: string }
  | { kind: 'link'; path: string; target: string }
  /** A file that the copy has and the original lacks, or has with other bytes. */
  | { kind: 'added'; path: string; bytes: Buffer; mode?: number }

export interface CopyPlan {
  items: CopyItem[]
  /** Links that lead nowhere or out of bounds, and things that are not readable files. */
  skipped: string[]
}

const opened = new WeakMap<CopyItem, WeakRef<SourceFile>>()

/**
 * A file of a copy, which every check of it shares, so that it is read once. It is held weakly, because a plan may
 * list more than fits in memory.
 */
export function fileOf(item: Extract<CopyItem, { from: string }>): SourceFile {
  const known = opened.get(item)?.deref()
  if (known) return known
  const { size, mode } = statSync(item.from)
  let bytes: Buffer | undefined
  const file = { size, mode, read: () => (bytes ??= readFileSync(item.from)) }
  opened.set(item, new WeakRef(file))
  return file
}

/** True if the link keeps its meaning when `folder` is somewhere else. */
export function linkStaysInside(folder: string, link: string): boolean {
  const target = readlinkSync(link)
  if (isAbsolute(target)) return false
  // Every step counts: `../foo/x` ends inside `foo`, but only while the folder has that name.
  let at = dirname(link)
  return (
    target.split(/[/\\]/).every((step) => isInside((at = resolve(at, step)), folder)) &&
    isInside(existingRealPath(link) ?? folder, folder)
  )
}

/**
 * Lists what a copy of the real folder `from` holds. A link that stays inside it remains a link. One that leads
 * elsewhere within `bounds` is replaced by what it leads to, and the rest are skipped. With `bounds` of `null`
 * the folder is the user's own, and its links are all kept: they only become absolute.
 */
export function planCopy(from: string, bounds: string | null, listings?: Map<string, Dirent[]>): CopyPlan {
  const plan: CopyPlan = { items: [], skipped: [] }

  const visitLink = (link: string, path: string, entered: string[]): void => {
    if (entered.length === 1 && linkStaysInside(from, link)) {
      plan.items.push({ kind: 'link', path, target: readlinkSync(link) })
    } else if (bounds === null) {
      plan.items.push({ kind: 'link', path, target: resolve(dirname(link), readlinkSync(link)) })
    } else {
      const real = existingRealPath(link)
      const loops = real && [...entered, link].some((place) => isInside(place, real))
      const stats = real && !loops && isInside(real, bounds) ? statSync(real) : undefined
      if (real && stats?.isDirectory()) visitFolder(real, path, [...entered, real])
      else if (real && stats?.isFile()) plan.items.push({ kind: 'file', path, from: real })
      else plan.skipped.push(link)
    }
  }

  const visitFolder = (folder: string, path: string, entered: string[]): void => {
    plan.items.push({ kind: 'folder', path, from: folder })
    for (const child of listings?.get(folder) ?? listFolder(folder)) {
      const source = `${folder}/${child.name}`
      if (!child.isSymbolicLink() && !isReadable(source)) plan.skipped.push(source)
      else if (child.isDirectory()) visitFolder(source, `${path}/${child.name}`, entered)
      else if (child.isFile()) plan.items.push({ kind: 'file', path: `${path}/${child.name}`, from: source })
      else if (child.isSymbolicLink()) visitLink(join(source), `${path}/${child.name}`, entered)
      else plan.skipped.push(source)
      if (plan.items.length > MAX_COPIED_ENTRIES) {
        throw new Refusal('error.tooManyFiles', { path: from, limit: MAX_COPIED_ENTRIES })
      }
    }
  }

  visitFolder(from, '', [from])
  return plan
}

/** Adds a file at the top of the copy, in the order that a walk will find it in. */
export function withFile({ items, skipped }: CopyPlan, name: string, bytes: Buffer): CopyPlan {
  const next = items.findIndex(({ path }) => (path.split('/')[1] ?? '') > name)
  return {
    items: items.toSpliced(next < 0 ? items.length : next, 0, { kind: 'added', path: `/${name}`, bytes }),
    skipped,
  }
}

const entriesOf = (items: CopyItem[]): Entry[] =>
  items.flatMap((item) =>
    item.kind === 'folder'
      ? []
      : { path: item.path.slice(1), ...(item.kind === 'link' && { link: item.target }) },
  )

/** Returns the links that are left out, because the disk takes none and no copy can stand in for them. */
export function runCopy({ items }: CopyPlan, to: string): string[] {
  let takesLinks = true
  for (const item of items) {
    const path = to + item.path
    if (item.kind === 'link') takesLinks &&= tryLink(item.target, path)
    else if (item.kind === 'added') {
      writeFileSync(path, item.bytes, { flag: 'wx' })
      chmodSync(path, item.mode ?? ADDED_MODE)
    } else if (item.kind === 'file') copyFileSync(item.from, path, constants.COPYFILE_EXCL)
    else {
      // Where case is ignored, `Docs` and `docs` are one folder.
      if (!item.path || !entryAt(path)?.isDirectory()) mkdirSync(path)
      // A folder that its owner cannot write could take no card, and could not even be moved.
      chmodSync(path, (statSync(item.from).mode & 0o777) | 0o700)
    }
  }
  return takesLinks ? [] : replaceLinks(to, entriesOf(items))
}

export const COPY: Task<{ copy: CopyPlan; to: string }, string[]> = {
  name: 'copy',
  run({ copy, to }) {
    try {
      return runCopy(copy, to)
    } catch (error) {
      remove(to)
      throw error
    }
  },
  takeBack: ({ to }) => remove(to),
}

function replaceLinks(folder: string, entries: Entry[]): string[] {
  for (const { path, link } of entries) if (link !== undefined) remove(join(folder, path))
  return writeStandIns(folder, entries)
}

/** The plan without the files whose names the disk cannot hold, which it lists. */
export function fitPlan({ items, skipped }: CopyPlan, disk: Disk): CopyPlan & { leftOut: string[] } {
  const leftOut = unholdable(
    disk,
    entriesOf(items).map(({ path }) => path),
  )
  const isHeld = ({ kind, path }: CopyItem): boolean =>
    kind === 'folder' ? canHold(disk, path) : !leftOut.has(path.slice(1))
  return { items: items.filter(isHeld), skipped, leftOut: [...leftOut] }
}

/** The plan for a disk without links. Those that no copy can stand in for are `skipped`. */
export function withoutLinks({ items, skipped }: CopyPlan, from: string): CopyPlan {
  const { copies, leftOut } = standInsFor(entriesOf(items))
  const kept = new Map(
    items.filter(({ kind }) => kind !== 'link').map((item): [string, CopyItem] => [item.path, item]),
  )
  for (const [copy, original] of copies) {
    const path = `/${copy}`
    kept.set(path, { ...(kept.get(`/${original}`) as CopyItem), path })
    for (
      let folder = posix.dirname(path);
      folder !== '/' && !kept.has(folder);
      folder = posix.dirname(folder)
    )
      kept.set(folder, { kind: 'folder', path: folder, from })
  }
  return {
    items: [...kept.values()].sort((a, b) => inTreeOrder(a.path, b.path)),
    skipped: [...skipped, ...leftOut.map((path) => join(from, path))],
  }
}

/** Whether a folder has links, and files whose names the disk cannot hold. */
export function misfitsIn(folder: string, disk: Disk): { links: boolean; names: boolean } {
  const { items, leftOut } = fitPlan(planCopy(folder, null), disk)
  return { links: items.some(({ kind }) => kind === 'link'), names: leftOut.length > 0 }
}

/** Fits a copy of our own to a disk without links, which has Windows' rules for names too. Returns what it leaves out. */
export function fitCopy(folder: string): string[] {
  const whole = planCopy(folder, null)
  const { items, leftOut } = fitPlan(whole, STRICTEST_DISK)
  for (const { path } of new Set(whole.items).difference(new Set(items))) remove(folder + path)
  return [...leftOut, ...replaceLinks(folder, entriesOf(items))]
}

/** What the copy has apart from version control, installed dependencies and caches. */
export function contentOf({ items }: CopyPlan): CopyItem[] {
  const environments = items
    .filter(({ path }) => /.\/pyvenv\.cfg$/.test(path))
    .map(({ path }) => path.replace(/[^/]*$/, ''))
  return items.filter(
    ({ path }) => path.split('/').every(isContent) && !environments.some((folder) => path.startsWith(folder)),
  )
}

/** The files that the copy will have. Given `snapshots`, their bytes are kept there. */
export function manifestOfCopy(copy: CopyPlan, snapshots?: Snapshots): ManifestEntry[] {
  return contentOf(copy).flatMap((item): ManifestEntry[] => {
    const path = item.path.slice(1)
    if (item.kind === 'link') return [{ path, link: item.target }]
    if (item.kind === 'added')
      return [
        {
          path,
          hash: snapshots?.put(item.bytes) ?? hashOf(item.bytes),
          mode: item.mode ?? ADDED_MODE,
          kept: true,
        },
      ]
    return item.kind === 'file' ? [describeFile(path, item.from, statSync(item.from), snapshots)] : []
  })
}

export const hashOfCopy = (copy: CopyPlan): string => treeHashOf(manifestOfCopy(copy))
