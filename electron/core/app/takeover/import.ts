import { Refusal } from '#shared/errors.ts'
import type { OtherApp } from '#shared/model/sources.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { markSettled } from '#core/kernel/records/settled-rows.ts'

type Kind = keyof OtherApp['counts']

/** One takeover being planned. It remembers each thing taken, so that a later takeover does not undo the user's changes. */
export class Import {
  readonly draft: Draft
  /** What is new to us. */
  readonly counts: OtherApp['counts'] = { sources: 0, tags: 0, presets: 0, projects: 0, tools: 0 }
  readonly #settled: Set<string>
  readonly #added: string[] = []

  constructor(draft: Draft) {
    this.draft = draft
    this.#settled = new Set(
      draft.ctx.db.all<{ key: string }>('SELECT key FROM sm_settled').map(({ key }) => key),
    )
  }

  /** True the first time that a thing is met, in this import or any before it. */
  isNew(key: string): boolean {
    if (this.#settled.has(key)) return false
    this.#settled.add(key)
    this.#added.push(key)
    return true
  }

  /** `take` says whether it changed anything. If it refuses, that is reported, and the next import tries again. */
  once(kind: Kind, key: string, what: string, take: () => boolean): void {
    if (this.#settled.has(`${kind}:${key}`)) return
    try {
      if (take()) this.counts[kind]++
      this.isNew(`${kind}:${key}`)
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      this.draft.notice('notice.takeoverSkipped', { what, cause: error.said })
    }
  }

  remember(): void {
    for (const key of this.#added) markSettled(this.draft, key)
  }
}
