// A pinned copy lies in someone's repository with files such as `.env`. Our lines in git's exclude file go when the copy
// stops being ours, and a project may get its repository later, so the copy has git ignore those files itself.
import type { Snapshots } from '#core/foundation/db/snapshots.ts'
import { keptBytes, type Tree } from '#core/foundation/trees/tree.ts'
import { GUARD_HEADING } from '#core/kernel/tools/pinned-copies.ts'
import { asPattern } from './git-exclude.ts'

const FILE = '.gitignore'

const rulesIn = (snapshots: Snapshots, files: Tree): Buffer =>
  keptBytes(
    snapshots,
    files.find(({ path }) => path === FILE),
  ) ?? Buffer.alloc(0)

function withRules(snapshots: Snapshots, files: Tree, rules: Buffer): Tree {
  const others = files.filter(({ path }) => path !== FILE)
  return rules.length > 0
    ? [...others, { path: FILE, hash: snapshots.put(rules), mode: 0o644, kept: true }]
    : others
}

export function guarded(snapshots: Snapshots, files: Tree, heldBack: string[]): Tree {
  if (heldBack.length === 0) return files
  const lines = Buffer.from(GUARD_HEADING + heldBack.map((path) => `${asPattern(path)}\n`).join(''))
  return withRules(snapshots, files, Buffer.concat([rulesIn(snapshots, files), lines]))
}

export function unguarded(snapshots: Snapshots, files: Tree): Tree {
  const rules = rulesIn(snapshots, files)
  const start = rules.lastIndexOf(GUARD_HEADING)
  return start < 0 ? files : withRules(snapshots, files, rules.subarray(0, start))
}
