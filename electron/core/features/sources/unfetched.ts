// A Git LFS file or submodule that could not be fetched never replaces a real file.
import { join, posix, relative, sep } from 'node:path'
import { message, type Message, type MessageCode } from '#shared/messages.ts'
import type { Origin } from '#shared/model/sources.ts'
import type { Snapshots } from '#core/foundation/db/snapshots.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import { isInside, selfAndParents } from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { fileOf, type CopyPlan } from '#core/foundation/trees/copy.ts'
import { inTreeOrder } from '#core/foundation/trees/survey.ts'
import { keptBytes, type ManifestEntry, type Tree } from '#core/foundation/trees/tree.ts'
import { isAt } from './outline.ts'

/** The format's own limit, and the length of the shortest pointer. */
const [MIN_POINTER_BYTES, MAX_POINTER_BYTES] = [120, 1024]
const POINTER =
  /^version https:\/\/(?:git-lfs|hawser)\.github\.com\/spec\/v1\r?\n(?:.*\r?\n)*?oid sha256:([\da-f]{64})\r?\n/

const oidIn = (bytes: Buffer | undefined): string | undefined =>
  POINTER.exec(bytes?.toString('latin1') ?? '')?.[1]

/** The content that a Git LFS pointer stands for; `undefined` for any other file. */
export function pointerIn(bytes: Buffer): { oid: string; size: number } | undefined {
  const oid = bytes.length < MAX_POINTER_BYTES ? oidIn(bytes) : undefined
  return oid ? { oid, size: Number(/^size (\d+)/m.exec(String(bytes))?.[1] ?? 0) } : undefined
}

export function isPointer(snapshots: Snapshots, entry: ManifestEntry | undefined): boolean {
  return oidIn(keptBytes(snapshots, entry)?.subarray(0, MAX_POINTER_BYTES)) !== undefined
}

/** By path in the skill: a pointer's SHA-256 of its real content, or `null` for a folder or link with nothing in it. */
export type Unfetched = Map<string, string | null>

function isListedAsSubmodule(folder: string): boolean {
  return selfAndParents(folder).some((top) => {
    const paths = textIfAny(join(top, '.gitmodules'))?.match(/(?<=^\s*path\s*=\s*"?)[^\s"].*?(?="?\s*$)/gm)
    return paths?.includes(relative(top, folder).replaceAll(sep, '/'))
  })
}

/** What the copy of the real folder `from` lacks. A commit has no empty folder, except for a submodule. */
export function unfetchedIn({ items, skipped }: CopyPlan, from: string, kind: Origin['kind']): Unfetched {
  const unfetched: Unfetched = new Map()
  for (const [index, item] of items.entries()) {
    const path = item.path.slice(1)
    if (!path.split('/').every(isContent)) continue
    if (item.kind === 'file') {
      const { size, read } = fileOf(item)
      const oid = size >= MIN_POINTER_BYTES && size < MAX_POINTER_BYTES && oidIn(read())
      if (oid) unfetched.set(path, oid)
    } else if (item.kind === 'folder' && !items[index + 1]?.path.startsWith(`${item.path}/`)) {
      if (kind === 'git' || isListedAsSubmodule(item.from)) unfetched.set(path, null)
    }
  }
  for (const path of skipped)
    if (isInside(join(path), from)) unfetched.set(relative(from, path).replaceAll(sep, '/'), null)
  return unfetched
}

export const aboutFiles = (code: MessageCode, skill: string, paths: string[]): Message[] =>
  paths.length > 0 ? [message(code, { skill, files: paths.join(', ') })] : []

/**
 * The files of the skill in `folder` that stand in for unfetched content, by the path that they have in the source.
 * `outdated` are the places where the source may have something newer.
 */
export function standIns(
  unfetched: Unfetched,
  folder: string,
  current: Tree,
): { files: Map<string, ManifestEntry>; outdated: string[] } {
  const files = new Map<string, ManifestEntry>()
  const outdated: string[] = []
  const isReal = (entry: ManifestEntry): boolean =>
    'link' in entry || !entry.kept || !oidIn(bytesIfAny(join(folder, entry.path), MAX_POINTER_BYTES))
  for (const [place, oid] of unfetched) {
    // A pointer names its content, so the file is known even if the source has renamed it.
    const same = current.find(
      (entry) => 'hash' in entry && entry.hash === oid && (entry.kept || entry.path === place),
    )
    if (same) files.set(place, same)
    else {
      const here = current.filter((entry) => isAt(entry.path, place) && (oid === null || isReal(entry)))
      for (const entry of here) files.set(entry.path, entry)
      if (here.length > 0) outdated.push(place)
    }
  }
  return { files, outdated }
}

/** The source's files as an update merges them: where it has no content, it counts as unchanged. */
export function withoutUnfetched(
  unfetched: Unfetched,
  files: Map<string, ManifestEntry>,
  base: Tree,
  theirs: Tree,
): Tree {
  const merged = new Map(theirs.map((entry) => [entry.path, entry]))
  const installed = new Map(base.map((entry) => [entry.path, entry]))
  for (const [path, mine] of files) {
    const isSame = 'hash' in mine && mine.hash === unfetched.get(path)
    const entry = isSame ? { ...mine, path } : installed.get(path)
    if (entry) merged.set(path, entry)
    else merged.delete(path)
  }
  return [...merged.values()]
}

/** The copy that replaces the skill in `folder`, with the files that stand in for what the source lacks. */
export function withStandIns(copy: CopyPlan, folder: string, files: Map<string, ManifestEntry>): CopyPlan {
  const items = new Map(copy.items.map((item) => [item.path, item]))
  for (const [path, entry] of files) {
    for (const parent of selfAndParents(posix.dirname(`/${path}`)))
      if (parent !== '/' && !items.has(parent))
        items.set(parent, { kind: 'folder', path: parent, from: join(folder, parent) })
    items.set(
      `/${path}`,
      'link' in entry
        ? { kind: 'link', path: `/${path}`, target: entry.link }
        : { kind: 'file', path: `/${path}`, from: join(folder, entry.path) },
    )
  }
  return { ...copy, items: [...items.values()].sort((a, b) => inTreeOrder(a.path, b.path)) }
}
