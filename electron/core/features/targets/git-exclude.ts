import { join, relative, sep } from 'node:path'
import { isFolder, realPath } from '#core/foundation/disk/locate.ts'
import { excludeFileOf } from '#core/foundation/git/local.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { placementsIn } from '#core/kernel/reading/ownership.ts'
import { inOriginalHome } from '#core/kernel/skills/original-home.ts'
import { repositoryAround } from '../../foundation/git/worktrees.ts'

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

export function asPattern(path: string): string {
  const escaped = path.replaceAll(sep, '/').replaceAll(/[\\*?[\] ]/g, '\\$&')
  return `/${escaped.replaceAll('\n', '?')}`
}

const START = '# skills-manager: '
/** A block without its closing line is not matched: a person removed that, and what follows may be theirs. */
const BLOCK = /^# skills-manager: (.*)\r?\n(?:(?!# skills-manager: ).*\r?\n)*?# end skills-manager\r?\n/gm

function excludeFileAround({ ctx }: Draft, dir: string): string | undefined {
  const repository = repositoryAround(dir)
  const file = repository && excludeFileOf(ctx.env, repository)
  return file && realPath(file)
}

/** Keeps our links and copies in a project folder out of the user's commits, in a block of our own. */
export function excludeFromGit(draft: Draft, dir: string, names = placedNames(draft, dir)): void {
  const [repository, file] = [repositoryAround(dir), excludeFileAround(draft, dir)]
  if (!repository || !file) return
  // A copied worktree still names the original's repository.
  const isInOriginal = inOriginalHome(draft.ctx)
  if (isInOriginal(file) && !isInOriginal(dir)) return

  // Worktrees share this file, so each folder has its own block. Latin-1 keeps the user's bytes as they are.
  const patterns = names.map((name) => `${asPattern(relative(repository, join(dir, name)))}\n`)
  const block = patterns.length > 0 ? `${START}${dir}\n${patterns.join('')}# end skills-manager\n` : ''
  let unwritten = Buffer.from(block).toString('latin1')
  // A project in a subfolder has a path that ends alike, but other patterns.
  const ownLines = Buffer.from(`\n${asPattern(relative(repository, dir))}`).toString('latin1')
  const isFormerPlace = (other: string, itsBlock: string): boolean =>
    other.endsWith(sep + relative(repository, dir)) &&
    itsBlock.includes(ownLines) &&
    (!isFolder(other) || realPath(other) === dir || excludeFileAround(draft, other) !== file)

  const before = Buffer.from(draft.read(file) ?? []).toString('latin1')
  let after = before.replaceAll(BLOCK, (found, header: string) => {
    const other = Buffer.from(header, 'latin1').toString()
    if (other !== dir && !isFormerPlace(other, found)) return found
    const replacement = unwritten
    unwritten = ''
    return replacement
  })
  if (unwritten) after += (after === '' || after.endsWith('\n') ? '' : '\n') + unwritten
  if (after === before && !block) return
  draft.write(file, Buffer.from(after, 'latin1'))
}
