import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { isContent, isPythonEnvironment } from '#core/foundation/disk/content.ts'
import {
  existingRealPath,
  isInside,
  isReadable,
  peekFolder,
  selfAndParents,
} from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import {
  isScriptFile,
  mayBeScript,
  needsOfScript,
  type ScriptNeeds,
} from '#core/foundation/skill-text/script-needs.ts'
import { siblingsNamedIn } from '#core/foundation/skill-text/siblings.ts'
import { contentOf, fileOf, type CopyPlan } from './copy.ts'
import { keptBytes, type ManifestEntry, MAX_SNAPSHOT_FILE_BYTES } from './tree.ts'
import type { Snapshots } from '../db/snapshots.ts'

/** Only a JavaScript bundle is expected to be a large script. */
const sizeLimitOf = (file: string): number => (/\.[cm]?js$/i.test(file) ? MAX_SNAPSHOT_FILE_BYTES : 5_000_000)

export interface Script extends ScriptNeeds {
  /** Relative to the skill. */
  file: string
  /** The names beside the skill that it refers to. */
  siblings: string[]
  /** The paths that it spells out from `../`, relative to the skill. */
  relativePaths: string[]
}

export const relativePathsIn = (file: string, text: string): string[] =>
  (text.match(/(?<![\w./])(?:\.\.\/){1,64}\.?[\p{L}\p{N}_][\p{L}\p{N}_-]*(?:\.\w+)*/gu) ?? []).map((path) =>
    join(dirname(file), path),
  )

export function scriptOf(file: string, bytes: Buffer): Script | undefined {
  if (!isScriptFile(file, bytes)) return undefined
  const text = decodeText(bytes)
  const needs = needsOfScript(file, text)
  const climbedTo = needs.climbs.flatMap(({ level, name }) => (level === 1 && name) || [])
  const siblings = [...siblingsNamedIn(text, file.split('/').length - 1), ...climbedTo]
  return { ...needs, file, siblings, relativePaths: relativePathsIn(file, text) }
}

/** The scripts of a stored version. */
export const scriptsAmong = (snapshots: Snapshots, entries: ManifestEntry[]): Script[] =>
  entries.flatMap((entry) => {
    const bytes = mayBeScript(entry.path) && keptBytes(snapshots, entry)
    return (bytes && scriptOf(entry.path, bytes)) || []
  })

/** The scripts that a copy will have. */
export const scriptsOfCopy = (copy: CopyPlan): Script[] =>
  contentOf(copy).flatMap((item) => {
    const file = item.path.slice(1)
    if (!mayBeScript(file)) return []
    const source = item.kind === 'file' && fileOf(item)
    const bytes = 'bytes' in item ? item.bytes : source && source.size <= sizeLimitOf(file) && source.read()
    return (bytes && scriptOf(file, bytes)) || []
  })

/** Lists folders and opens scripts, and nothing else: this runs for every skill that is linked. */
export function scriptsIn(folder: string, prefix = ''): Script[] {
  const children = peekFolder(`${folder}/${prefix}`)
  if (prefix && isPythonEnvironment(children)) return []
  return children.flatMap((child) => {
    const file = prefix + child.name
    if (!isContent(child.name)) return []
    if (child.isDirectory()) return scriptsIn(folder, `${file}/`)
    const path = `${folder}/${file}`
    const bytes = mayBeScript(file) && isReadable(path) && bytesIfAny(path, sizeLimitOf(file))
    return (bytes && scriptOf(file, bytes)) || []
  })
}

/** Where Node finds a package for a file in `folder`. */
const packageFrom = (folder: string, name: string): string | undefined =>
  selfAndParents(folder)
    .map((each) => existingRealPath(join(each, 'node_modules', name)))
    .find((path) => path !== undefined)

/** Whether the plan puts a skill of this name beside the folder. */
type IsComing = (name: string) => boolean

/** True if the script builds a path that leaves its skill, other than to a sibling. */
function reachesBeyondSiblings({ climbs }: Script, folder: string, isComing?: IsComing): boolean {
  const isSibling = (name: string): boolean => isComing?.(name) || existsSync(join(dirname(folder), name))
  const names = climbs.flatMap(({ name }) => name ?? [])
  return (
    climbs.some(({ level }) => level > 1) ||
    (climbs.length > 0 && (names.length === 0 || !names.every(isSibling)))
  )
}

/** True if a relative path beyond the siblings finds something from `from`, and not the same thing from `to`. */
export function leadsElsewhere(path: string, from: string, to: string): boolean {
  if (!/^\.\.[/\\](?:\.\.[/\\]|\.\w)/.test(path)) return false
  const found = existingRealPath(resolve(from, path))
  return found !== undefined && !isInside(from, found) && found !== existingRealPath(resolve(to, path))
}

/**
 * The first script that would reach other files with its skill at `to` than at `from`. The skill's files are in
 * `folder`, which is one of the two. Its siblings are not counted.
 */
export function scriptBoundTo(
  scripts: Script[],
  folder: string,
  from: string,
  to: string,
  isComing?: IsComing,
): Script | undefined {
  if (dirname(from) === dirname(to)) return undefined
  const losesPackage = ({ file }: Script, name: string): boolean => {
    const own = packageFrom(join(folder, dirname(file)), name)
    if (own && isInside(own, folder)) return false
    const found = packageFrom(dirname(from), name)
    return found !== undefined && found !== packageFrom(dirname(to), name)
  }
  return scripts.find(
    (script) =>
      reachesBeyondSiblings(script, folder, isComing) ||
      script.packages.some((name) => losesPackage(script, name)) ||
      script.relativePaths.some((path) => leadsElsewhere(path, from, to)),
  )
}
