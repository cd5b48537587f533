// An agent writes a card beside the SKILL.md that it read, and a worktree's copy of a skill goes with the worktree.
// So such a card is saved at once, and the next scan carries it into the library. Hooks load this file.
import { copyFileSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { LightContext } from '#core/foundation/context/context.ts'
import { hashFile } from '#core/foundation/disk/hash-file.ts'
import { entryAt, isReadable, peekFolder } from '#core/foundation/disk/locate.ts'
import { isCardPath } from '#core/foundation/skill-text/card-paths.ts'
import type { MirrorCopy } from '#core/kernel/reading/mirror-copies.ts'

/** Their paths in a real folder. */
export function cardPathsIn(folder: string): string[] {
  const references = join(folder, 'references')
  if (![folder, references].every((each) => entryAt(each)?.isDirectory())) return []
  return peekFolder(references)
    .flatMap((entry) => (entry.isFile() ? `references/${entry.name}` : []))
    .filter((path) => isCardPath(path) && isReadable(join(folder, path)))
}

/** What the index says besides listing cards, however an agent has listed them. */
export const proseOfIndex = (text = ''): string =>
  text
    .split(/\r?\n/)
    .filter((line) => !/^\s*(?:$|#|<!--.*-->$)|^\s*[-*+|].*\blesson-.+\.md/.test(line))
    .join('\n')

/** Each card with a short hash of it. */
export const cardsIn = (folder: string): string[] =>
  cardPathsIn(folder).map((path) => `${hashFile(join(folder, path)).slice(0, 12)} ${path}`)

export const unsavedCards = (folder: string, { cards = [] }: MirrorCopy): string[] =>
  cardsIn(folder).filter((card) => !cards.includes(card))

/** Keeps the cards at these paths in a copy until a scan takes them. They stay in the copy too. */
export function saveCardFiles(ctx: LightContext, folder: string, uid: string, paths: string[]): boolean {
  const entry = paths.length > 0 && entryAt(folder)
  if (!entry || !ctx.db.get('SELECT 1 FROM sm_skills WHERE uid = ?', uid)) return false
  // Worktrees come and go under one path, so the folder itself tells them apart.
  const saved = join(ctx.paths.savedCards, `${uid}.${entry.ino}-${Math.floor(entry.birthtimeMs)}`)
  for (const path of paths) {
    mkdirSync(dirname(join(saved, path)), { recursive: true })
    copyFileSync(join(folder, path), join(saved, path))
  }
  return true
}

/** Saves the cards that were written or changed in the copy, and returns them. */
export function saveCards(ctx: LightContext, folder: string, copy: MirrorCopy): string[] {
  if (!copy.skill) return []
  const cards = unsavedCards(folder, copy)
  const paths = cards.map((card) => card.slice(card.indexOf(' ') + 1))
  return saveCardFiles(ctx, folder, copy.skill, paths) ? cards : []
}

export const savedCardFolders = ({ paths }: LightContext): { uid: string; folder: string }[] =>
  peekFolder(paths.savedCards).map(({ name }) => ({
    uid: name.slice(0, name.lastIndexOf('.')),
    folder: join(paths.savedCards, name),
  }))
