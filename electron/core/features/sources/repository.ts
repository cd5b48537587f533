import { join } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import { Clone } from './clone.ts'
import { CommitFiles } from './commit-files.ts'

/** A repository that has been fetched once, for however many refs are wanted from it. */
export class Repository {
  readonly url: string
  readonly clone: Clone
  readonly #outlined = new Map<string, CommitFiles>()
  #folders = 0

  constructor(clone: Clone) {
    this.url = withoutCredentials(clone.url)
    this.clone = clone
  }

  /** Writes the outline of the skills that `ref` has into a real folder, `root`. `commit` can write the rest. */
  async filesAt(ctx: Context, ref: string | null, within = '') {
    const revision = await this.clone.commitOf(ctx, ref)
    const key = `${revision}:${within}`
    let commit = this.#outlined.get(key)
    if (!commit) {
      commit = new CommitFiles(ctx, this.clone, `${this.clone.gitDir}-files${this.#folders++}`)
      await commit.outline(ctx, revision, within || '.')
      this.#outlined.set(key, commit)
    }
    const { root, leftOut } = commit
    return { kind: 'git' as const, url: this.url, ref, revision, root, leftOut, commit }
  }
}

/** With `history`, it has every earlier commit and its folders, but still no file that was not asked for. */
export function fetchRepository(
  ctx: Context,
  url: string,
  refs: (string | null)[],
  { history = false, reuse = false },
): Promise<Repository> {
  return ctx.downloads.get(JSON.stringify([url, refs, history]), reuse, async (folder) => {
    const clone = new Clone(join(folder, 'git'), url, refs)
    await clone.open(ctx, history)
    return new Repository(clone)
  })
}
