// Searching a skill for secrets is slow, and most have none. Those are remembered until one of their files changes.
import { join } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { recall, remember } from '#core/foundation/context/remembered.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { isFolder, isSettled, targetAt } from '#core/foundation/disk/locate.ts'
import { treeStampOf } from '#core/foundation/trees/tree.ts'
import { SkillSecrets } from './skill.ts'

/** The folders in which one kind of search found nothing. No secret is stored. */
export class FreeFolders {
  readonly #ctx: Context
  readonly #name: string
  readonly #basis: string
  /** By folder, a hash of the basis and its files' stamps. */
  readonly #stamps: Map<string, string>
  readonly #asked = new Set<string>()
  #hasGrown = false

  /** `basis` is whatever else the search depends on. */
  constructor(ctx: Context, name: string, basis: string[] = []) {
    this.#ctx = ctx
    this.#name = name
    this.#basis = JSON.stringify(basis)
    this.#stamps = new Map(recall(ctx, name) as [string, string][] | undefined)
  }

  search<Found>(folder: string, find: (secrets: SkillSecrets) => Found[]): Found[] {
    this.#asked.add(folder)
    const [secrets, now] = [new SkillSecrets(this.#ctx, folder), this.#ctx.now()]
    // A link may lead to a file outside the skill.
    const files = secrets.files.map(({ path, stats }) => ({
      path,
      stats: (stats.isSymbolicLink() && targetAt(join(folder, path))) || stats,
    }))
    const stamp = hashOf(this.#basis + treeStampOf(files))
    if (this.#stamps.get(folder) === stamp) return []
    const found = find(secrets)
    // A false alarm can be taken back.
    if (found.length === 0 && !secrets.hasFalseAlarm && files.every(({ stats }) => isSettled(stats, now))) {
      this.#stamps.set(folder, stamp)
      this.#hasGrown = true
    }
    return found
  }

  save(): void {
    if (!this.#hasGrown) return
    const present = [...this.#stamps].filter(([folder]) => this.#asked.has(folder) || isFolder(folder))
    remember(this.#ctx, this.#name, present)
  }
}
