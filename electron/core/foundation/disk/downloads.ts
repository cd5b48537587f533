import { newProcessFolder } from './process-folder.ts'
import { remove } from './remove.ts'

const KEPT_MS = 10 * 60_000

/** What this process has fetched, kept for a few minutes so that confirming a plan installs what it showed. */
export class Downloads {
  readonly #root: string
  readonly #kept: { key: string; folder: string; at: number; result: unknown }[] = []

  constructor(root: string) {
    this.#root = root
  }

  #newFolder(): string {
    // Removed only after twice the time, so that no command is still using it.
    while (this.#kept[0] && Date.now() - this.#kept[0].at > 2 * KEPT_MS)
      remove(this.#kept.shift()?.folder ?? '')
    return newProcessFolder(this.#root)
  }

  /** `fetch` fills an empty folder. If it fails or is cancelled, the folder goes at once. */
  async get<Result>(
    key: string,
    reuse: boolean,
    fetch: (folder: string) => Promise<Result>,
  ): Promise<Result> {
    const kept = reuse && this.#kept.findLast((each) => each.key === key && Date.now() - each.at < KEPT_MS)
    if (kept) return kept.result as Result
    const folder = this.#newFolder()
    try {
      const result = await fetch(folder)
      this.#kept.push({ key, folder, at: Date.now(), result })
      return result
    } catch (error) {
      remove(folder)
      throw error
    }
  }

  close(): void {
    for (const { folder } of this.#kept.splice(0)) remove(folder)
  }
}
