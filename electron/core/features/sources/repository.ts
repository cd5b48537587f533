import { join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { isCommitId } from './address.ts'
import { extractCommit } from './git-tree.ts'
import { runGit } from '#core/foundation/git/run-git.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'

const NEEDS_WHOLE_FETCH = /couldn't find remote ref|shallow|not our ref|unadvertised object|unable to find/i
/** A server hands out a commit by its whole id only. */
const isShortId = (ref: string): boolean => isCommitId(ref) && ref.length !== 40

/** A repository that has been fetched once, for however many refs are wanted from it. */
export class Repository {
  readonly url: string
  readonly #folder: string
  readonly #refs: (string | null)[]
  readonly #extracted = new Set<string>()

  constructor(url: string, folder: string, refs: (string | null)[]) {
    this.url = withoutCredentials(url)
    this.#folder = folder
    this.#refs = refs
  }

  get #gitDir(): string {
    return join(this.#folder, 'git')
  }

  async #git(ctx: Context, ...args: string[]): Promise<string> {
    return String(await runGit(ctx, ['--git-dir', this.#gitDir, '--literal-pathspecs', ...args]))
  }

  /** Only the tips, unless `history` is wanted, a commit is pinned by a short id, or the server cannot do that. */
  async fetch(ctx: Context, url: string, history: boolean): Promise<void> {
    await runGit(ctx, ['init', '--quiet', '--bare', '--template=', this.#gitDir])
    const fetch = (options: string[], refspecs: string[]): Promise<string> =>
      this.#git(
        ctx,
        'fetch',
        '--quiet',
        '--no-tags',
        '--no-recurse-submodules',
        '--no-write-fetch-head',
        ...options,
        '--',
        url,
        ...refspecs,
      )
    const named = this.#refs.flatMap((ref, index) =>
      ref && isShortId(ref) ? [] : `+${ref ?? 'HEAD'}:refs/wanted/${index}`,
    )
    const everything = ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*']
    const pinsCommit = named.length < this.#refs.length
    try {
      await fetch(history || pinsCommit ? [] : ['--depth=1'], [
        ...named,
        ...(pinsCommit ? everything : []),
      ]).catch(async (error: unknown) => {
        if (!(error instanceof Refusal) || !NEEDS_WHOLE_FETCH.test(error.message)) throw error
        // One ref that is gone must not keep the others from updating.
        await fetch([], [...everything, '+HEAD*:refs/default/HEAD*'])
      })
    } catch (error) {
      if (!(error instanceof Refusal) || error.said.code !== 'error.git') throw error
      throw new Refusal('error.fetchFailed', { url: this.url, cause: error.said.params.cause ?? '' })
    }
  }

  async commitOf(ctx: Context, ref: string | null): Promise<string> {
    // A bare repository's HEAD may name a branch that nobody has pushed.
    const names = [
      `refs/wanted/${this.#refs.indexOf(ref)}`,
      ...(ref === null ? ['refs/default/HEAD', 'main', 'master'] : [ref]),
    ]
    const input = names.map((name) => `${name}^{commit}\n`).join('')
    const answers = String(
      await runGit(ctx, ['--git-dir', this.#gitDir, 'cat-file', '--batch-check'], { input }),
    )
    const commit = /^(\w+) commit /m.exec(answers)?.[1]
    if (!commit)
      throw ref === null
        ? new Refusal('error.noDefaultBranch', { url: this.url })
        : new Refusal('error.noSuchRef', { url: this.url, ref })
    return commit
  }

  /** The real folder that holds the commit's skills. */
  async filesAt(ctx: Context, commit: string, within = ''): Promise<string> {
    const folder = join(this.#folder, `${commit}-${hashOf(within).slice(0, 8)}`)
    if (this.#extracted.has(folder)) return folder
    remove(folder)
    await extractCommit(ctx, this.#gitDir, commit, folder, { source: this.url, within, onlySkills: true })
    this.#extracted.add(folder)
    return folder
  }

  /** Every `path\0blob id` that a folder has had on the way to a commit. Needs the history. */
  async pastFiles(ctx: Context, commit: string, folder: string): Promise<Set<string>> {
    const log = await this.#git(
      ctx,
      'log',
      '--format=',
      '--raw',
      '-m',
      '-z',
      '--no-abbrev',
      '--no-renames',
      commit,
      '--',
      folder,
    )
    const prefix = folder === '.' ? 0 : folder.length + 1
    return new Set(
      [...log.matchAll(/:\d+ \d+ \w+ (\w+) \w\0([^\0]+)\0/g)].map(
        ([, id, path = '']) => `${path.slice(prefix)}\0${id}`,
      ),
    )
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
