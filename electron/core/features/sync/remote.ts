import { join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { Lock } from '#core/foundation/db/lock.ts'
import { BARE, FETCH, gitCauseOf, gitIn, runGit } from '#core/foundation/git/run-git.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'

/** A file to commit, or with `null` to remove. */
export type FileWrite = { path: string } & (
  | { bytes: Buffer; mode: '100644' | '100755' | '120000' }
  | { bytes: null }
)

export interface NewCommit {
  /** `null` is the person who syncs. */
  author: string | null
  message: string
  files: FileWrite[]
}

export interface Tip {
  branch: string
  /** `null` for a repository that has no commit yet. */
  commit: string | null
}

const FETCHED = 'refs/sync/fetched'
const OUTGOING = 'refs/sync/outgoing'

export const cloneOf = (ctx: Context): string => join(ctx.paths.sync, 'git')

/** The clone has a lock of its own, so that a slow network keeps nothing else waiting. */
export const openCloneLock = (ctx: Context): Lock => new Lock(join(ctx.paths.sync, 'lock.db'))

export const inClone = (ctx: Context, args: string[], input?: Uint8Array): Promise<string> =>
  gitIn(ctx, cloneOf(ctx), args, input)

/** The default branch of an empty repository, which git learns only by cloning it. */
function expectedBranch(ctx: Context, url: string): Promise<string> {
  return ctx.downloads.get(`branch:${url}`, true, async (folder) => {
    await runGit(ctx, ['-c', 'init.defaultBranch=main', 'clone', ...BARE, '--', url, folder])
    return (await gitIn(ctx, folder, ['symbolic-ref', 'HEAD'])).trim()
  })
}

export async function fetchTip(ctx: Context, url: string): Promise<Tip> {
  ctx.job.report('fetching', 0, 1)
  await runGit(ctx, ['init', ...BARE, cloneOf(ctx)])
  try {
    const listing = await inClone(ctx, ['ls-remote', '--symref', '--', url, 'HEAD', 'refs/heads/*'])
    const branches: string[] = listing.match(/(?<=\t)refs\/heads\/\S+/g) ?? []
    const head = /^ref: (\S+)\tHEAD$/m.exec(listing)?.[1] ?? ''
    const branch =
      [head, 'refs/heads/main', 'refs/heads/master'].find((each) => branches.includes(each)) ?? branches[0]
    if (!branch) return { branch: await expectedBranch(ctx, url), commit: null }
    await inClone(ctx, [...FETCH, '--', url, `+${branch}:${FETCHED}`])
    return { branch, commit: (await inClone(ctx, ['rev-parse', FETCHED])).trim() }
  } catch (error) {
    const cause = gitCauseOf(error)
    if (cause === undefined) throw error
    throw new Refusal('error.syncUnreachable', { url: withoutCredentials(url), cause })
  }
}

async function gitSetting(ctx: Context, key: string): Promise<string> {
  return (await inClone(ctx, ['config', '--default', '', '--get', key])).trim()
}

const quoted = (path: string): string => `"${path.replaceAll(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`
const data = (bytes: Buffer): (string | Buffer)[] => [`data ${bytes.length}\n`, bytes, '\n']

/** Builds the commits on the tip, byte for byte and without a work tree, and returns the last. */
export async function writeCommits(ctx: Context, tip: Tip, commits: NewCommit[]): Promise<string> {
  const name = ctx.env.GIT_AUTHOR_NAME || (await gitSetting(ctx, 'user.name')) || ctx.author
  const email =
    ctx.env.GIT_AUTHOR_EMAIL || (await gitSetting(ctx, 'user.email')) || 'skills-manager@localhost'
  const plain = (text: string): string => text.replaceAll(/[<>\p{Cc}]/gu, '')
  const signature = (who: string): string =>
    `${plain(who)} <${plain(email)}> ${Math.floor(ctx.now() / 1000)} +0000\n`
  const stream = [
    `reset ${OUTGOING}\n${tip.commit ? `from ${tip.commit}\n` : ''}\n`,
    ...commits.flatMap(({ author, message, files }) => [
      `commit ${OUTGOING}\nauthor ${signature(author ?? name)}committer ${signature(name)}`,
      ...data(Buffer.from(`${message}\n`)),
      // Removals go first: a folder may be taking a file's place.
      ...files.flatMap((file) => (file.bytes ? [] : `D ${quoted(file.path)}\n`)),
      ...files.flatMap((file) =>
        file.bytes ? [`M ${file.mode} inline ${quoted(file.path)}\n`, ...data(file.bytes)] : [],
      ),
    ]),
  ]
  const input = Buffer.concat(stream.map((part) => Buffer.from(part)))
  await inClone(ctx, ['fast-import', '--quiet', '--force'], input)
  return (await inClone(ctx, ['rev-parse', OUTGOING])).trim()
}

/** Never forced, so it fails if someone else has pushed since the tip was fetched. */
export async function pushCommit(ctx: Context, url: string, tip: Tip, commit: string): Promise<void> {
  await inClone(ctx, ['push', '--quiet', '--no-follow-tags', '--', url, `${commit}:${tip.branch}`])
}
