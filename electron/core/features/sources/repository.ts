import { join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { BARE, FETCH, gitCauseOf, gitIn, runGit } from '#core/foundation/git/run-git.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import { isCommitId } from './address.ts'
import { extractCommit } from './git-tree.ts'

const NEEDS_WHOLE_FETCH = /couldn't find remote ref|shallow|not our ref|unadvertised object|unable to find/i
/** A server can only fetch a commit by its full id. */
const isShortId = (ref: string): boolean => isCommitId(ref) && ref.length !== 40

/** A repository that has been fetched once, for however many refs are wanted from it. */
export class Repository {
  readonly url: string
  readonly #folder: string
  readonly gitDir: string
  readonly #refs: (string | null)[]
  /** By folder, the paths that were left out of it. */
  readonly #extracted = new Map<string, string[]>()

  constructor(url: string, folder: string, refs: (string | null)[]) {
    this.url = withoutCredentials(url)
    this.#folder = folder
    this.gitDir = join(folder, 'git')
    this.#refs = refs
  }

  /** Only the tips, unless `history` is wanted, a commit is pinned by a short id, or the server cannot do that. */
  async fetch(ctx: Context, url: string, history: boolean): Promise<void> {
    await runGit(ctx, ['init', ...BARE, this.gitDir])
    const fetch = (options: string[], refspecs: string[]): Promise<string> =>
      gitIn(ctx, this.gitDir, [...FETCH, '--no-write-fetch-head', ...options, '--', url, ...refspecs])
    const named = this.#refs.flatMap((ref, index) =>
      ref && isShortId(ref) ? [] : `+${ref ?? 'HEAD'}:refs/wanted/${index}`,
    )
    const everything = ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*']
    const pinsCommit = named.length < this.#refs.length
    const depth = history || pinsCommit ? [] : ['--depth=1']
    try {
      await fetch(depth, pinsCommit ? [...named, ...everything] : named).catch((error: unknown) => {
        if (!(error instanceof Refusal) || !NEEDS_WHOLE_FETCH.test(error.message)) throw error
        // One ref that is gone must not keep the others from updating.
        return fetch([], [...everything, '+HEAD*:refs/default/HEAD*'])
      })
    } catch (error) {
      const cause = gitCauseOf(error)
      throw cause === undefined ? error : new Refusal('error.fetchFailed', { url: this.url, cause })
    }
  }

  async #commitOf(ctx: Context, ref: string | null): Promise<string> {
    // A bare repository's HEAD may name a branch that nobody has pushed.
    const names = [
      `refs/wanted/${this.#refs.indexOf(ref)}`,
      ...(ref === null ? ['refs/default/HEAD', 'main', 'master'] : [ref]),
    ]
    const input = names.map((name) => `${name}^{commit}\n`).join('')
    const answers = await gitIn(ctx, this.gitDir, ['cat-file', '--batch-check'], input)
    const commit = /^(\w+) commit /m.exec(answers)?.[1]
    if (!commit)
      throw ref === null
        ? new Refusal('error.noDefaultBranch', { url: this.url })
        : new Refusal('error.noSuchRef', { url: this.url, ref })
    return commit
  }

  /** Writes the skills that `ref` has into a real folder, `root`. */
  async filesAt(ctx: Context, ref: string | null, within = '') {
    const revision = await this.#commitOf(ctx, ref)
    const root = join(this.#folder, `${revision}-${hashOf(within).slice(0, 8)}`)
    if (!this.#extracted.has(root)) {
      remove(root)
      this.#extracted.set(
        root,
        await extractCommit(ctx, this.gitDir, revision, root, { source: this.url, within }),
      )
    }
    return { kind: 'git' as const, url: this.url, ref, revision, root, leftOut: this.#extracted.get(root) }
  }
}

export function fetchRepository(
  ctx: Context,
  url: string,
  refs: (string | null)[],
  { history = false, reuse = false },
): Promise<Repository> {
  return ctx.downloads.get(JSON.stringify([url, refs, history]), reuse, async (folder) => {
    const repository = new Repository(url, folder, refs)
    await repository.fetch(ctx, url, history)
    return repository
  })
}
