import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import { existingRealPath, realPath } from '#core/foundation/disk/locate.ts'
import { isCredentialFile } from '#core/foundation/secrets/files.ts'
import type { Mask } from '#core/foundation/secrets/mask.ts'
import { planCopy, runCopy } from '#core/foundation/trees/copy.ts'
import { shownBytes } from './shown-files.ts'

/** A skill that an agent is given, and the name that it sees it under. */
export interface GivenSkill {
  folder: string
  name: string
}

/** The cases hold the answers, and so does their history. */
const isLeftOut = (path: string): boolean =>
  /^(?:evals|tests)(?:\/|$)|(?:^|\/)(?:\.git(?:\/|$)|\.env\/)/i.test(path)

/** By a file's path in the skill. Whatever a model sees goes to its vendor. */
export const isKeptFromModels = (path: string): boolean => isLeftOut(path) || isCredentialFile(path)

/** Other people's published code, and too much of it to search before every run. */
const INSTALLED = /(?:^|[/\\])(?:node_modules|site-packages)[/\\]/

/** Claude Code grants whatever this key lists, inside the working folder or not. */
function withoutGrants(bytes: Buffer): Buffer {
  // As Latin-1, every other byte stays as it is.
  const text = bytes
    .toString('latin1')
    .replace(/^[^]*?---[^]*?\n---/, (head) =>
      head.replaceAll(/\ballowed-tools(?=["']?\s*:)/g, 'ungranted-tools'),
    )
  return Buffer.from(text, 'latin1')
}

function rewrite(file: string, change: (bytes: Buffer) => Buffer): void {
  const before = readFileSync(file)
  const after = change(before)
  if (after.equals(before)) return
  chmodSync(file, statSync(file).mode | 0o200)
  writeFileSync(file, after)
}

/** A skill without its cases, credentials and grants. No link in it leads back to the user's files. */
export function copySkill(folder: string, to: string): void {
  const from = realPath(folder)
  const plan = planCopy(from, from)
  const items = plan.items.filter((item) => {
    if (item.kind === 'added') return true
    const source = item.kind === 'link' ? resolve(dirname(from + item.path), item.target) : item.from
    const real = relative(from, existingRealPath(source) ?? source).replaceAll('\\', '/')
    // A folder may be named like a file of credentials, such as `cookies`.
    const paths = [item.path.slice(1), real]
    return !paths.some((path) => (item.kind === 'folder' ? isLeftOut(`${path}/`) : isKeptFromModels(path)))
  })
  mkdirSync(dirname(to), { recursive: true })
  runCopy({ ...plan, items }, to)
  for (const { path } of items) if (/^\/skill\.md$/i.test(path)) rewrite(to + path, withoutGrants)
}

/** The copy that an agent is given. */
export function copyMasked(folder: string, to: string, hide: Mask['hide']): void {
  copySkill(folder, to)
  const files = readdirSync(to, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(to, join(parentPath, name)))
    .filter((path) => !INSTALLED.test(path))
  for (const path of files) rewrite(join(to, path), (bytes) => shownBytes(hide, path, bytes))
}
