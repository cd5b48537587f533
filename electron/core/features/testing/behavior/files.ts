import { chmodSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { BehaviorCase } from '#shared/model/testing.ts'
import { existingRealPath, isFolder, isInside, realPath } from '#core/foundation/disk/locate.ts'
import type { Mask } from '#core/foundation/secrets/mask.ts'
import { walkTree } from '#core/foundation/trees/tree.ts'
import { changeText, shownBytes } from '../agents/shown-files.ts'
import type { Subject } from '../common/subject.ts'
import { isAgentSetUp, plainPath } from './case-format.ts'

/** Bytes, by relative path with forward slashes. */
export type Files = Map<string, Buffer>

const MAX_FILE_BYTES = 50_000_000
const MAX_FOLDER_BYTES = 200_000_000
export const MAX_PRODUCED = { files: 50, bytes: 1_000_000 }

/** Only a regular file that really lies in the real folder `root`: never a pipe, nor what a link leads out to. */
export function readInside(root: string, path: string): Buffer | undefined {
  const real = existingRealPath(join(root, path))
  const stats = real && isInside(real, root) ? statSync(real) : undefined
  if (!real || !stats?.isFile()) return undefined
  if (stats.size > MAX_FILE_BYTES)
    throw new Refusal('behavior.largeFile', { file: path, megabytes: MAX_FILE_BYTES / 1e6 })
  return readFileSync(real)
}

function readAll(root: string, paths: string[]): Files {
  return new Map(
    paths.flatMap((path) => {
      const bytes = readInside(root, path)
      return bytes ? [[path, bytes]] : []
    }),
  )
}

/** The wanted files below `folder`, which is empty or ends in a slash, by their paths from `root`. */
export function readFolder(root: string, folder: string, isWanted: (path: string) => boolean): Files {
  const wanted = walkTree(join(root, folder)).filter(({ path }) => isWanted(folder + path))
  if (wanted.reduce((sum, { stats }) => sum + stats.size, 0) > MAX_FOLDER_BYTES)
    throw new Refusal('behavior.tooMuchForScript', {
      path: join(root, folder),
      megabytes: MAX_FOLDER_BYTES / 1e6,
    })
  return readAll(
    root,
    wanted.map(({ path }) => folder + path),
  )
}

/** They come from the live skill whichever version runs, so that two versions get the same task. */
export function inputsOf({ path: root }: Subject, { files }: BehaviorCase): Files {
  const within = (folder: string): string[] =>
    walkTree(join(root, folder)).map(({ path }) => `${folder}/${path}`)
  return readAll(
    root,
    files.flatMap((file) => (isFolder(join(root, file)) ? within(file) : file)),
  )
}

export function writeFiles(folder: string, files: Files): void {
  mkdirSync(folder, { recursive: true })
  for (const [path, bytes] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), bytes)
  }
}

export function placeInputs(subject: Subject, inputs: Files, workFolder: string): void {
  writeFiles(workFolder, inputs)
  for (const path of inputs.keys())
    chmodSync(join(workFolder, path), (statSync(join(subject.path, path)).mode & 0o777) | 0o600)
}

/** The files that the case checks, then what else the agent made or changed. A check script gets the rest too. */
export function gatherFiles(folder: string, { checks }: BehaviorCase, inputs: Files): Files {
  const root = realPath(folder)
  const small = walkTree(root).filter(
    ({ path, stats }) => stats.isFile() && stats.size <= MAX_PRODUCED.bytes && !isAgentSetUp(path),
  )
  const produced = small
    .map(({ path }) => path)
    .filter((path) => !inputs.get(path)?.equals(readFileSync(join(root, path))))
  const chief = readAll(root, [
    ...Object.keys(checks.files ?? {}).map(plainPath),
    ...produced.slice(0, MAX_PRODUCED.files),
  ])
  if (!checks.script) return chief
  return new Map([...chief, ...readFolder(root, '', (path) => !chief.has(path) && !isAgentSetUp(path))])
}

/** The case's files as a model or an agent may see them. */
export const shownFiles = (files: Files, hide: Mask['hide']): Files =>
  new Map([...files].map(([path, bytes]) => [path, shownBytes(hide, path, bytes)]))

export const changeFiles = (files: Files, change: (text: string) => string): Files =>
  new Map([...files].map(([path, bytes]) => [path, changeText(bytes, change)]))
