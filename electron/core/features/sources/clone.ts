import { renameSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import { join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { entryAt, listFolder } from '#core/foundation/disk/locate.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { BARE, FETCH, gitCauseOf, runGit } from '#core/foundation/git/run-git.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import { isCommitId } from './address.ts'
import { readBlobs } from './git-tree.ts'
import { keptPlaceOf } from './kept-downloads.ts'
import { signIn, type SignIn } from './sign-in.ts'
import { isFullId, tipsOf } from './tips.ts'

export const REMOTE = 'source'

const NEEDS_WHOLE_FETCH = /couldn't find remote ref|not our ref|unadvertised object|unable to find/i
const IS_PLAIN_SERVER = /shallow/i
/** SSH gives no reason for a refused sign-in, so this rules out a host or a repository that is not there. */
const NEEDS_SIGN_IN =
  /could not read (?:Username|Password)|^(?!.*(?:ssh: |does not appear)).*Could not read from remote/is
const SENDS_NO_SINGLE_FILES = /not our ref|unadvertised object/i
const EVERYTHING = ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*']
const WITHOUT_FILES = '--filter=blob:none'
/** Each fetch adds a pack of four files. Starting afresh sheds the versions that nobody needs any more. */
const MAX_PACK_FILES = 240

export const isAbout = (error: unknown, cause: RegExp): boolean =>
  gitCauseOf(error) !== undefined && cause.test((error as Refusal).message)

const depthOf = (isWhole: boolean): string => `--depth=${isWhole ? 2 ** 31 - 1 : 1}`

/** A plain web server refuses any depth. Given the filter alone, it would have git fetch in circles. */
const sparingly = (isWhole: boolean): string[] => [WITHOUT_FILES, depthOf(isWhole)]

/** A server can only fetch a commit by its full id. */
const isShortId = (ref: string): boolean => isCommitId(ref) && !isFullId(ref)

function fetchFailure(url: string, error: unknown): unknown {
  const cause = gitCauseOf(error)
  return cause === undefined
    ? error
    : new Refusal('error.fetchFailed', { url: withoutCredentials(url), cause })
}

/** Where the refs stand, found with no clone and no question to the user. Empty if that takes a sign-in. */
export const askForTips = (ctx: Context, url: string, refs: (string | null)[]) =>
  tipsOf(refs, async (patterns) =>
    String(await runGit(ctx, ['ls-remote', '--', url, ...patterns], undefined, { asksNothing: true })),
  ).catch((error: unknown) => {
    if (!ctx.job.isUnattended && isAbout(error, NEEDS_SIGN_IN)) return []
    throw fetchFailure(url, error)
  })

/**
 * Some refs of a remote, with only those files that were asked for. Each process works in a copy of what the last one
 * kept, so none waits for another, and one that is killed spoils nothing.
 */
export class Clone {
  readonly gitDir: string
  /** With its password, if it has one. Git gets it as an argument, so it is never written down. */
  readonly url: string
  readonly #refs: (string | null)[]
  readonly #isSubmodule: boolean
  readonly #key: string
  #hasNews = false
  #asksNothing = false
  #signIn: SignIn | undefined

  constructor(gitDir: string, url: string, refs: (string | null)[], isSubmodule = false) {
    this.gitDir = gitDir
    this.url = url
    this.#refs = refs
    this.#isSubmodule = isSubmodule
    this.#key = hashOf(JSON.stringify([withoutCredentials(url), refs, isSubmodule])).slice(0, 24)
  }

  async git(ctx: Context, args: string[], input?: string | Uint8Array): Promise<string> {
    const here = ['--git-dir', this.gitDir, '-c', `remote.${REMOTE}.url=${this.url}`]
    const options = {
      isStrangersUrl: this.#isSubmodule,
      asksNothing: this.#asksNothing || ctx.job.isUnattended,
      secrets: this.#signIn?.env,
    }
    return String(await runGit(ctx, [...here, ...(this.#signIn?.args ?? []), ...args], input, options))
  }

  #fetch(ctx: Context, options: string[], wanted: string[]): Promise<string> {
    this.#hasNews = true
    const args = [...FETCH, '--no-write-fetch-head', ...options, '--stdin', REMOTE]
    return this.git(ctx, args, wanted.map((each) => `${each}\n`).join(''))
  }

  #named(): string[] {
    return this.#refs.flatMap((ref, index) =>
      ref && isShortId(ref) ? [] : `+${ref ?? 'HEAD'}:refs/wanted/${index}`,
    )
  }

  #isShallow(): boolean {
    return entryAt(join(this.gitDir, 'shallow')) !== undefined
  }

  /** Only the tips, unless `history` is wanted or a commit is pinned by a short id. */
  async #fetchRefs(ctx: Context, options: (isWhole: boolean) => string[], history: boolean): Promise<void> {
    const named = this.#named()
    const pinsCommit = named.length < this.#refs.length
    try {
      await this.#fetch(ctx, options(history || pinsCommit), pinsCommit ? [...named, ...EVERYTHING] : named)
    } catch (error) {
      if (!isAbout(error, NEEDS_WHOLE_FETCH)) throw error
      // One ref that is gone must not keep the others from updating.
      const forgotten = this.#refs.map((_, index) => `delete refs/wanted/${index}\n`).join('')
      await this.git(ctx, ['update-ref', '--stdin'], forgotten)
      await this.#fetch(ctx, ['--prune', ...options(true)], [...EVERYTHING, '+HEAD*:refs/default/HEAD*'])
    }
  }

  /** Asks the server for no more than where its refs stand. */
  async #isUpToDate(ctx: Context): Promise<boolean> {
    const wanted = this.#refs.map((ref, index) => (ref && isShortId(ref) ? ref : `refs/wanted/${index}`))
    const answers = await this.git(
      ctx,
      ['cat-file', '--batch-check'],
      wanted.map((name) => `${name}^{commit}\n`).join(''),
    )
    const ids = answers.split('\n').map((line) => /^(\w+) commit /.exec(line)?.[1])
    const moving = this.#refs.flatMap((ref, index) =>
      ref && ids[index]?.startsWith(ref) && isCommitId(ref) ? [] : { ref, id: ids[index] },
    )
    const tips = await tipsOf(
      moving.map(({ ref }) => ref),
      (patterns) => this.git(ctx, ['ls-remote', '--', REMOTE, ...patterns]),
    )
    return moving.every(({ id }, index) => id && id === tips[index])
  }

  /** False if nothing was kept, or what was kept is damaged. */
  async #restore(ctx: Context): Promise<boolean> {
    try {
      const kept = keptPlaceOf(ctx, 'sources', this.#key)
      if (!entryAt(kept) || listFolder(join(kept, 'objects', 'pack')).length > MAX_PACK_FILES) return false
      await cp(kept, this.gitDir, { recursive: true })
      await this.git(ctx, ['verify-pack', '--', ...this.#packIndexes()])
      await this.git(ctx, ['rev-list', '--quiet', '--max-count=1', '--all'])
      return true
    } catch {
      ctx.job.throwIfCancelled()
      remove(this.gitDir)
      return false
    }
  }

  #packIndexes(): string[] {
    const folder = join(this.gitDir, 'objects', 'pack')
    return listFolder(folder).flatMap(({ name }) => (name.endsWith('.idx') ? join(folder, name) : []))
  }

  async #startAfresh(ctx: Context): Promise<void> {
    remove(this.gitDir)
    await runGit(ctx, ['init', ...BARE, this.gitDir])
  }

  /** SSH would ask for the password at each connection, so one brings every file. */
  async #fetchAtOnce(ctx: Context, history: boolean): Promise<void> {
    const packs = listFolder(join(this.gitDir, 'objects', 'pack'))
    if (packs.some(({ name }) => name.endsWith('.promisor'))) await this.#startAfresh(ctx)
    await this.#fetchRefs(ctx, (isWhole) => ['--no-filter', depthOf(isWhole)], history)
  }

  async open(ctx: Context, history = false): Promise<void> {
    const isNew = !(await this.#restore(ctx))
    if (isNew) await this.#startAfresh(ctx)
    // A history that is here already only grows.
    const isWhole = history || !(isNew || this.#isShallow())
    const mayAsk = ctx.via === 'cli' && !ctx.job.isUnattended
    const fetchSparingly = async (): Promise<void> => {
      if (isNew || (history && this.#isShallow()) || !(await this.#isUpToDate(ctx)))
        await this.#fetchRefs(ctx, sparingly, isWhole)
    }
    this.#asksNothing = mayAsk
    await fetchSparingly()
      .finally(() => (this.#asksNothing = false))
      .catch(async (error: unknown) => {
        if (!mayAsk || !isAbout(error, NEEDS_SIGN_IN)) throw error
        this.#signIn = await signIn(ctx, this.url, error as Error)
        return this.#signIn ? fetchSparingly() : this.#fetchAtOnce(ctx, isWhole)
      })
      .catch(async (error: unknown) => {
        if (!isAbout(error, IS_PLAIN_SERVER)) throw error
        await this.#startAfresh(ctx)
        await this.#fetchRefs(ctx, () => [], true)
      })
      .catch((error: unknown) => {
        throw fetchFailure(this.url, error)
      })
  }

  /** Says that something was downloaded into `gitDir` by other means. */
  noteNews(): void {
    this.#hasNews = true
  }

  /** Keeps what was downloaded for the next time. That only saves traffic, so a failure is no error. */
  async keep(ctx: Context): Promise<void> {
    if (!this.#hasNews) return
    this.#hasNews = false
    const [next, last] = [`${this.gitDir}-next`, `${this.gitDir}-last`]
    try {
      await cp(this.gitDir, next, { recursive: true })
      const kept = keptPlaceOf(ctx, 'sources', this.#key)
      if (entryAt(kept)) renameSync(kept, last)
      renameSync(next, kept)
    } catch {
      // Another process kept its own copy at the same moment, or the disk has no room.
    }
    for (const folder of [next, last]) remove(folder)
  }

  async commitOf(ctx: Context, ref: string | null): Promise<string> {
    // A bare repository's HEAD may name a branch that nobody has pushed.
    const names = [
      `refs/wanted/${this.#refs.indexOf(ref)}`,
      ...(ref === null ? ['refs/default/HEAD', 'main', 'master'] : [ref]),
    ]
    const input = names.map((name) => `${name}^{commit}\n`).join('')
    const commit = /^(\w+) commit /m.exec(await this.git(ctx, ['cat-file', '--batch-check'], input))?.[1]
    if (commit) return commit
    const url = withoutCredentials(this.url)
    throw ref === null
      ? new Refusal('error.noDefaultBranch', { url })
      : new Refusal('error.noSuchRef', { url, ref })
  }

  /** Asked for by id, each absent file would make git start a fetch of its own. */
  async #sizesHere(ctx: Context): Promise<Map<string, number>> {
    const listing = await this.git(ctx, ['cat-file', '--batch-all-objects', '--unordered', '--batch-check'])
    return new Map(listing.matchAll(/^(\w+) blob (\d+)$/gm).map(([, id = '', size]) => [id, Number(size)]))
  }

  /** Downloads, in one request, those of the files that are not here yet. Returns them all with their sizes. */
  async download<Blob extends { id: string }>(
    ctx: Context,
    blobs: Blob[],
  ): Promise<(Blob & { size: number })[]> {
    if (blobs.length === 0) return []
    let sizes = await this.#sizesHere(ctx)
    const absent = new Set(blobs.map(({ id }) => id)).difference(sizes)
    if (absent.size > 0) {
      this.#hasNews = true
      // Told which commits are here, the server would take their files to be here too.
      const fetch = [
        '-c',
        'fetch.negotiationAlgorithm=noop',
        ...FETCH,
        '--no-write-fetch-head',
        WITHOUT_FILES,
      ]
      await this.git(ctx, [...fetch, '--stdin', REMOTE], `${[...absent].join('\n')}\n`)
        .catch((error: unknown) => {
          if (!isAbout(error, SENDS_NO_SINGLE_FILES)) throw error
          const isByName = this.#isShallow()
          const options = ['--refetch', '--no-filter', ...(isByName ? ['--depth=1'] : [])]
          return this.#fetch(ctx, options, isByName ? this.#named() : EVERYTHING)
        })
        .catch((error: unknown) => {
          throw fetchFailure(this.url, error)
        })
      sizes = await this.#sizesHere(ctx)
    }
    return blobs.map((blob) => {
      const size = sizes.get(blob.id)
      if (size === undefined)
        throw fetchFailure(this.url, new Refusal('error.git', { cause: `${blob.id} is missing` }))
      return { ...blob, size }
    })
  }

  async read<Blob extends { id: string }>(
    ctx: Context,
    blobs: Blob[],
    take: (blob: Blob, bytes: Buffer) => void,
  ): Promise<void> {
    await readBlobs(ctx, this.gitDir, await this.download(ctx, blobs), take)
  }
}
