// Searching a skill for secrets is slow, and most have none. Those are remembered until one of their files changes.
import { join } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { recall, remember } from '#core/foundation/context/remembered.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { isFolder, isSettled, targetAt } from '#core/foundation/disk/locate.ts'
import { treeStampOf } from '#core/foundation/trees/tree.ts'
import { clearedHashes } from './false-alarms.ts'
import { SkillSecrets, type Grounds } from './skill.ts'

/** Plain data, so that either thread can answer it. */
export interface Question {
  grounds: Grounds
  now: number
  folder: string
  /** Its stamp when it was last found free. */
  freeAt: string | undefined
}

export interface Answer<Found> extends Pick<Question, 'folder' | 'freeAt'> {
  found: Found[]
}

export function searchUnlessFree<Found>(
  { grounds, now, folder, freeAt }: Question,
  find: (secrets: SkillSecrets) => Found[],
): Answer<Found> {
  const secrets = new SkillSecrets(grounds, folder)
  // A link may lead to a file outside the skill.
  const files = secrets.files.map(({ path, stats }) => ({
    path,
    stats: (stats.isSymbolicLink() && targetAt(join(folder, path))) || stats,
  }))
  const stamp = hashOf([treeStampOf(files), ...grounds.held].join('\0'))
  if (stamp === freeAt) return { folder, found: [], freeAt }
  const found = find(secrets)
  // A false alarm can be taken back.
  const isFree =
    found.length === 0 && !secrets.hasFalseAlarm && files.every(({ stats }) => isSettled(stats, now))
  return { folder, found, freeAt: isFree ? stamp : undefined }
}

/** The folders in which one kind of search found nothing. No secret is stored. */
export class FreeFolders {
  readonly #ctx: Context
  readonly #name: string
  readonly #stamps: Map<string, string>

  constructor(ctx: Context, name: string) {
    this.#ctx = ctx
    this.#name = name
    this.#stamps = new Map(recall(ctx, name) as [string, string][] | undefined)
  }

  /** `held` are secrets to look for besides a skill's own. */
  questionsOn(skills: { path: string }[], held: string[] = []): Question[] {
    const [grounds, now] = [{ held, cleared: clearedHashes(this.#ctx) }, this.#ctx.now()]
    return skills.map(({ path }) => ({ grounds, now, folder: path, freeAt: this.#stamps.get(path) }))
  }

  note(answers: Answer<unknown>[]): void {
    const free = new Map(answers.flatMap(({ folder, freeAt }) => (freeAt ? [[folder, freeAt]] : [])))
    if (free.entries().every(([folder, stamp]) => this.#stamps.get(folder) === stamp)) return
    const others = [...this.#stamps].filter(([folder]) => !free.has(folder) && isFolder(folder))
    remember(this.#ctx, this.#name, [...others, ...free])
  }
}
