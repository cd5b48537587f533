import type { Dirent } from 'node:fs'
import { dirname, join } from 'node:path'
import { fold } from '#shared/fold.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import { peekFolder, targetAt } from '#core/foundation/disk/locate.ts'
import { isWorktree } from '#core/foundation/git/worktrees.ts'
import { entryAmong } from '#core/foundation/skill-text/entry-file.ts'

/** Agents keep theirs in their own dot folder, where one may outlive its link to the repository. */
const AGENT_WORKTREES = /[/\\]\.[^/\\]+[/\\]worktrees$/

/** Looks paths up in folder listings, so that letter case counts on every file system. */
export class Folders {
  readonly #listings = new Map<string, Dirent[]>()
  readonly #byFoldedName = new Map<string, Map<string, Dirent[]>>()

  list(folder: string): Dirent[] {
    const listing = this.#listings.get(folder) ?? peekFolder(folder)
    this.#listings.set(folder, listing)
    return listing
  }

  #namesakes(folder: string, name: string): Dirent[] {
    const index =
      this.#byFoldedName.get(folder) ?? Map.groupBy(this.list(folder), (child) => fold(child.name))
    this.#byFoldedName.set(folder, index)
    return index.get(fold(name)) ?? []
  }

  /** Another checkout of the repository, whose skills are linted there. */
  isWorktree(folder: string): boolean {
    return (
      AGENT_WORKTREES.test(folder) ||
      (this.list(folder).some(({ name }) => name === '.git') && isWorktree(folder))
    )
  }

  /** The skills inside a skill, at any depth. */
  skillsBelow(folder: string): string[] {
    return this.list(folder)
      .filter((child) => child.isDirectory() && isContent(child.name) && !child.name.startsWith('.'))
      .map(({ name }) => join(folder, name))
      .filter((path) => !this.isWorktree(path))
      .flatMap((path) => [...(entryAmong(path, this.list(path)) ? [path] : []), ...this.skillsBelow(path)])
  }

  /** A relative path as the disk spells it; `undefined` if nothing is there, or several things could be meant. */
  spelling(from: string, path: string): string | undefined {
    const parts = path.split('/')
    let folder = from
    for (const [index, part] of parts.entries()) {
      if (part === '..') folder = dirname(folder)
      if (['', '.', '..'].includes(part)) continue
      const children = this.#namesakes(folder, part)
      const exact = children.find(({ name }) => name === part || name.normalize() === part.normalize())
      const [child, ...others] = exact ? [exact] : children
      if (!child || others.length > 0) return undefined
      folder = join(folder, child.name)
      if (child.isSymbolicLink() && !targetAt(folder)) return undefined
      if (!exact) parts[index] = child.name
    }
    return parts.join('/')
  }
}
