import { join, relative, sep } from 'node:path'
import { excludeFileOf, repositoryAround } from '../disk/git.ts'
import { realPath } from '../disk/locate.ts'
import type { Draft } from '../operations/draft.ts'
import { placementsIn } from './ownership.ts'

/** The names that we will have placed in `dir` once the draft is applied. */
function placedNames(draft: Draft, dir: string): string[] {
  const names = new Set(placementsIn(draft.ctx, dir).keys())
  for (const { table, kind, key } of draft.rows) {
    if (table !== 'sm_placements' || key.dir !== dir) continue
    if (kind === 'delete') names.delete(String(key.name))
    else names.add(String(key.name))
  }
  return [...names].sort()
}

const asPattern = (path: string): string =>
  `/${path
    .split(sep)
    .join('/')
    .replaceAll(/[\\*?[\] ]/g, '\\$&')
    .replaceAll('\n', '?')}`

/** Keeps our links and copies in a project folder out of the user's commits, in a block of our own. */
export function excludeFromGit(draft: Draft, dir: string, names = placedNames(draft, dir)): void {
  const repository = repositoryAround(dir)
  const located = repository && excludeFileOf(draft.ctx.env, repository)
  if (!repository || !located) return

  const file = realPath(located)
  // Worktrees share this file, so each folder has its own block.
  const [start, end] = [`# skills-manager: ${dir}\n`, '# end skills-manager\n']
  const patterns = names.map((name) => `${asPattern(relative(repository, join(dir, name)))}\n`)
  const block = Buffer.from(patterns.length > 0 ? start + patterns.join('') + end : '')

  const before = Buffer.from(draft.read(file) ?? [])
  const from = before.lastIndexOf(start)
  const to = from < 0 ? -1 : before.indexOf(end, from)
  // If a person removed the closing line, what follows may be theirs.
  const whole = to >= 0 && before.subarray(from + 1, to).indexOf('# skills-manager: ') < 0
  if (!whole && block.length === 0) return
  const separator = Buffer.from(before.length > 0 && before.at(-1) !== 0x0a ? '\n' : '')
  const parts = whole
    ? [before.subarray(0, from), block, before.subarray(to + end.length)]
    : [before, separator, block]
  draft.write(file, Buffer.concat(parts))
  draft.subjects.add(`file:${file}`)
}
