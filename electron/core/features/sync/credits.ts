import type { Context } from '#core/foundation/context/context.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { listIterations, RECEIVED } from '#core/kernel/history/iterations.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { inClone, type NewCommit, type Tip } from './remote.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'

export interface Credit {
  author: string
  reason: string
}

const MOST_CREDITED = 20

const ABSOLUTE_PATH = /(?:^|\s)(?:~?\/|file:|[a-z]:[/\\]|\\\\)/i

const oneLine = (text: string): string => text.replaceAll(/[\s\p{Cc}\p{Cf}]+/gu, ' ').trim()
const distinct = (texts: string[]): string[] => [...new Set(texts)]

/** The remote branch's commits: which there are, and who changed each file and why. */
export class RemoteHistory {
  /** By commit; 0 is the newest. */
  readonly #ages = new Map<string, number>()
  readonly #byPath = new Map<string, (Credit & { age: number })[]>()

  static async read(ctx: Context, { commit }: Tip): Promise<RemoteHistory> {
    const history = new RemoteHistory()
    const options = [
      '--topo-order',
      '--name-only',
      '--no-renames',
      '--no-show-signature',
      '-z',
      '--format=%x00%x00%x00%H%x00%an %x00%B ',
    ]
    const log = commit ? await inClone(ctx, ['-c', 'log.showRoot=true', 'log', ...options, commit, '--']) : ''
    for (const record of log.split(/\0{3,}/).slice(1)) history.#add(record.split('\0'))
    return history
  }

  #add([commit = '', author = '', text = '', ...paths]: string[]): void {
    const age = this.#ages.size
    this.#ages.set(commit, age)
    const reason = text.match(/(?<=^Reason: ).+/gm)?.join('; ') ?? text.split('\n')[0] ?? ''
    for (const path of paths.map((each) => each.replace(/^\n/, ''))) {
      const changes = this.#byPath.get(path) ?? []
      changes.push({ age, author: oneLine(author), reason: oneLine(reason) })
      this.#byPath.set(path, changes)
    }
  }

  has(commit: string | null): boolean {
    return commit !== null && this.#ages.has(commit)
  }

  /** For the changes to these files after the commit `since`, and at least for the latest to each. */
  creditFor(paths: string[], since: string | null): Credit | null {
    const limit = this.#ages.get(since ?? '') ?? Infinity
    const changes = paths.flatMap(
      (path) => this.#byPath.get(path)?.filter(({ age }, index) => index === 0 || age < limit) ?? [],
    )
    if (changes.length === 0) return null
    changes.sort((a, b) => b.age - a.age)
    return {
      author: clip(distinct(changes.map(({ author }) => author)).join(', '), 200),
      reason: clip(
        distinct(changes.map(({ reason }) => reason))
          .slice(-MOST_CREDITED)
          .join('; '),
        2000,
      ),
    }
  }
}

/** Words a commit from the iterations made here after `since`, and says which was the last. */
export function describeEdits(
  ctx: Context,
  name: string,
  uid: string,
  since: number,
  fallback: string,
): Omit<NewCommit, 'files'> & { iteration: number } {
  const all = listIterations(ctx, uid)
  const secrets = new SkillSecrets(ctx, skillByUid(ctx, uid)?.path ?? '')
  const edits = all
    .filter(({ iteration, summary }) => iteration > since && !RECEIVED.has(summary.code))
    .slice(-MOST_CREDITED)
  const isOwn = (author: string): boolean => author === ctx.author || author === 'outside'
  const authors = distinct(edits.map(({ author }) => author))
  const author = authors.some(isOwn) ? null : authors.join(', ') || null
  const reasons = distinct(
    edits
      .filter(({ reason }) => secrets.hide(reason) === reason)
      // Our own summaries may name a project's folder, which nobody chose to tell.
      .filter(({ reason, reasonGiven }) => reasonGiven || !ABSOLUTE_PATH.test(reason))
      .map((edit) => (author || isOwn(edit.author) ? edit.reason : `${edit.reason} (${edit.author})`))
      .map((reason) =>
        oneLine(withoutCredentials(reason).replaceAll(ctx.paths.root, '…').replaceAll(ctx.paths.home, '~')),
      ),
  )
  const message = [
    `${name}: ${clip(reasons.at(-1) ?? fallback, 60)}`,
    '',
    ...reasons.map((reason) => `Reason: ${reason}`),
  ]
    .join('\n')
    .trim()
  return {
    author: secrets.hide(author),
    message: secrets.hide(message),
    iteration: all.at(-1)?.iteration ?? 0,
  }
}
