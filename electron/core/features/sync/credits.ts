import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { gitCauseOf } from '#core/foundation/git/run-git.ts'
import type { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import { listIterations, RECEIVED } from '#core/kernel/history/iterations.ts'
import type { SyncMemory } from './memory.ts'
import { inClone, type NewCommit, type Tip } from './remote.ts'
import type { Round } from './round.ts'

export interface Credit {
  author: string
  reason: string
}

const MAX_CREDITS = 20

const ABSOLUTE_PATH = /(?:^|\s)(?:~?\/|file:|[a-z]:[/\\]|\\\\)/i

export const oneLine = (text: string): string => text.replaceAll(/[\s\p{Cc}\p{Cf}]+/gu, ' ').trim()
const distinct = (texts: string[]): string[] => [...new Set(texts)]

const LOG = [
  ...'-c log.showRoot=true log --topo-order --name-status --no-renames --no-show-signature -z'.split(' '),
  '--format=%x00%x00%x00%H%x00%an %x00%B ',
]

/** True if `commit` is `since` and some commits in a row. A merge would sort its other side among the older ones. */
async function continues(ctx: Context, commit: string, since: string): Promise<boolean> {
  try {
    const listed = await inClone(ctx, ['rev-list', '--parents', '--topo-order', `${since}..${commit}`, '--'])
    return listed.endsWith(` ${since}\n`) && !/ \w+ /.test(listed)
  } catch (error) {
    // The clone no longer has it.
    if (gitCauseOf(error) === undefined) throw error
    return false
  }
}

/** `known` is an earlier answer. Listing the files of every commit again would take longer each year. */
async function logUpTo(ctx: Context, commit: string, known: string): Promise<string> {
  const since = /^\0+(\w+)/.exec(known)?.[1]
  if (since === commit) return known
  return since && (await continues(ctx, commit, since))
    ? (await inClone(ctx, [...LOG, `${since}..${commit}`, '--'])) + known
    : inClone(ctx, [...LOG, commit, '--'])
}

/** The remote branch's commits: which there are, and who changed each file and why. */
export class RemoteHistory {
  /** By commit; 0 is the newest. */
  readonly #ages = new Map<string, number>()
  readonly #byPath = new Map<string, (Credit & { age: number })[]>()
  /** By a release's folder, the latest commit that added it. */
  readonly #releases = new Map<string, string>()
  /** By path, the age of its latest removal. */
  readonly #removals = new Map<string, number>()

  static async read(ctx: Context, { commit }: Tip, { last, next }: SyncMemory): Promise<RemoteHistory> {
    const history = new RemoteHistory()
    const log = (next.log = commit ? await logUpTo(ctx, commit, last.log) : '')
    for (const record of log.split(/\0{3,}/).slice(1)) history.#add(record.split('\0'))
    return history
  }

  #add([commit = '', author = '', text = '', ...changed]: string[]): void {
    const age = this.#ages.size
    this.#ages.set(commit, age)
    const reason = text.match(/(?<=^Reason: ).+/gm)?.join('; ') ?? text.split('\n')[0] ?? ''
    const change = { age, author: oneLine(author), reason: oneLine(reason) }
    for (let at = 1; at < changed.length; at += 2) {
      const [isRemoved, path] = [changed[at - 1]?.trim() === 'D', changed[at] ?? '']
      const release = /^releases\/[^/]+\/[^/]+(?=\/)/.exec(path)?.[0]
      if (release && !isRemoved && !this.#releases.has(release)) this.#releases.set(release, commit)
      if (release) continue
      if (isRemoved && !this.#removals.has(path)) this.#removals.set(path, age)
      const changes = this.#byPath.get(path) ?? []
      changes.push(change)
      this.#byPath.set(path, changes)
    }
  }

  has(commit: string | null): boolean {
    return commit !== null && this.#ages.has(commit)
  }

  /** The latest commit that added a release's folder, unless the file `unlessRemoved` was removed after it. */
  commitWith(folder: string, unlessRemoved: string): string | undefined {
    const commit = this.#releases.get(folder)
    const age = this.#ages.get(commit ?? '') ?? Infinity
    return age < (this.#removals.get(unlessRemoved) ?? Infinity) ? commit : undefined
  }

  /** For the changes to these files after the commit `since`, and at least for the latest to each. */
  creditFor(paths: string[], since: string | null): Credit | null {
    const limit = this.#ages.get(since ?? '') ?? Infinity
    const changes = paths.flatMap(
      (path) => this.#byPath.get(path)?.filter(({ age }, index) => index === 0 || age < limit) ?? [],
    )
    if (changes.length === 0) return null
    changes.sort((a, b) => b.age - a.age)
    const authors = distinct(changes.map(({ author }) => author))
    const reasons = distinct(changes.map(({ reason }) => reason)).slice(-MAX_CREDITS)
    return { author: clip(authors.join(', '), 200), reason: clip(reasons.join('; '), 2000) }
  }
}

/** Writes a commit message from the local iterations after `since`, and returns the number of the last one. */
export function describeEdits(
  { draft: { ctx }, isSecretLabel }: Round,
  name: string,
  { uid }: SkillRow,
  secrets: SkillSecrets,
  since: number,
  fallback: string,
): Omit<NewCommit, 'files'> & { iteration: number } {
  const all = listIterations(ctx, uid)
  const edits = all
    .filter(({ iteration, summary }) => iteration > since && !RECEIVED.has(summary.code))
    .slice(-MAX_CREDITS)
  const isOwn = (author: string): boolean => author === ctx.author || author === 'outside'
  const authors = distinct(edits.map(({ author }) => author))
  const author = authors.some(isOwn) ? null : authors.join(', ') || null
  const reasons = distinct(
    edits
      .filter(
        ({ reason, reasonGiven }) =>
          secrets.hide(reason) === reason && !(reasonGiven && isSecretLabel(reason)),
      )
      // An automatic summary may name a project's folder, which the user did not choose to share.
      .filter(({ reason, reasonGiven }) => reasonGiven || !ABSOLUTE_PATH.test(reason))
      .map((edit) => (author || isOwn(edit.author) ? edit.reason : `${edit.reason} (${edit.author})`))
      .map((reason) =>
        oneLine(withoutCredentials(reason).replaceAll(ctx.paths.root, '…').replaceAll(ctx.paths.home, '~')),
      ),
  )
  const subject = `${name}: ${clip(reasons.at(-1) ?? fallback, 60)}`
  const message = `${subject}\n\n${reasons.map((reason) => `Reason: ${reason}`).join('\n')}`.trim()
  return { ...secrets.hide({ author, message }), iteration: all.at(-1)?.iteration ?? 0 }
}
