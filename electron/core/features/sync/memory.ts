// What the last round worked out, so that the next reads only what has changed. Losing it costs nothing but time.
import type { Context } from '#core/foundation/context/context.ts'
import { recall, remember } from '#core/foundation/context/remembered.ts'
import { errorCode, isSettled } from '#core/foundation/disk/locate.ts'
import { surveyFolder } from '#core/foundation/trees/survey.ts'
import { treeStampOf } from '#core/foundation/trees/tree.ts'
import type { SyncedSkill } from './state.ts'

const NAME = 'sync-round'

export interface Learned {
  /** What `git log` said of the remote. */
  log: string
  /** By a file's id in git, its key in the snapshots. */
  blobs: Record<string, string>
  /** Exchanges that found the same files everywhere and did nothing: by a hash of all they went by, their `levelOf`. */
  resting: Record<string, string>
}

/** Says that a folder with this stamp holds the files that were last agreed. */
export const levelOf = ({ base }: SyncedSkill, stamp: string | undefined): string => `${base} ${stamp}`

const nothing = (): Learned => ({ log: '', blobs: {}, resting: {} })

/** Lasts for one sync. */
export class SyncMemory {
  /** What this sync has learned or used again. The rest is forgotten. */
  readonly next = nothing()
  readonly #ctx: Context
  readonly #stamps = new Map<string, string | undefined>()
  #last: Learned | undefined

  constructor(ctx: Context) {
    this.#ctx = ctx
  }

  get last(): Learned {
    return (this.#last ??= (recall(this.#ctx, NAME) as Learned | undefined) ?? nothing())
  }

  save(): void {
    remember(this.#ctx, NAME, this.next)
  }

  #survey(folder: string): string | undefined {
    try {
      const now = this.#ctx.now()
      const { entries, gaps } = surveyFolder(folder)
      const isSure = gaps.length === 0 && entries.every(({ stats }) => isSettled(stats, now))
      return isSure ? treeStampOf(entries) : undefined
    } catch (error) {
      // The round says what is wrong with the folder.
      if (errorCode(error) === undefined) throw error
      return undefined
    }
  }

  /** Of every file in a folder, when this sync first looked. `undefined` if stamps cannot vouch for them. */
  stampOf(folder: string): string | undefined {
    if (!this.#stamps.has(folder)) this.#stamps.set(folder, this.#survey(folder))
    return this.#stamps.get(folder)
  }
}
