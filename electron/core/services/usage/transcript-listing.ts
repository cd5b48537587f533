// Which transcripts a scan looks at. Some clients never delete one, so a quick scan cannot look at them all.
import { dirname, normalize, sep } from 'node:path'
import { causeOf } from '#shared/errors.ts'
import type { ScanReport } from '#shared/model/app.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import { isReadable, isSettled, stampOf, targetAt } from '#core/foundation/disk/locate.ts'
import {
  fileAt,
  findTranscripts,
  isTranscriptName,
  mayLeadToTranscript,
  type TranscriptFile,
  type TranscriptRoot,
} from '#core/foundation/transcripts/transcript-files.ts'

/** A quick listing looks at this many of the latest conversations, and at the folders that gained or lost a file. */
export const LATEST_TRANSCRIPTS = 500
/** Enough to hold the conversations that are going on. With no more than these, every listing is a full one. */
export const LIVE_TRANSCRIPTS = 20
/** An older conversation that is taken up again, and that no hook names, waits for a full listing. */
const FULL_LISTING_EVERY_MS = 60 * 60_000
const LISTED_AT = 'transcripts_listed_at'

export const STAMPS = 'SELECT path, size, changed_at AS changedAt FROM sm_transcripts'
export type Stamp = Pick<TranscriptFile, 'path' | 'size' | 'changedAt'>

export const stampsBelow = ({ db }: Context, folder: string): Stamp[] =>
  db.all(`${STAMPS} WHERE path > @start AND path < @start || char(1114111)`, { start: folder + sep })

export const isFullListingDue = (ctx: Context): boolean =>
  Math.abs(ctx.now() - Number(readMeta(ctx.db, LISTED_AT) ?? 0)) >= FULL_LISTING_EVERY_MS

/** `full`, or a quick listing that also looks at the files `named`. */
export type Reach = 'full' | { named: string[]; latest?: number }

/** `undefined` if it is gone, and empty if it has changed too lately to be trusted. */
function folderStamp(path: string, listedAt: number): string | undefined {
  const stats = isReadable(path) ? targetAt(path) : undefined
  return stats && (isSettled(stats, listedAt) ? stampOf(stats) : '')
}

export class TranscriptListing<Root extends TranscriptRoot> {
  /** The files that were looked at, by path. */
  readonly files = new Map<string, { root: Root; file: TranscriptFile }>()
  /** What was stored about each path that was looked at, whether or not a file is there now. */
  readonly stored = new Map<string, Stamp>()
  readonly skipped: ScanReport['skipped'] = []
  readonly #ctx: Context
  readonly #startedAt = Date.now()
  readonly #knownFolders: Map<string, string>
  readonly #listedFolders = new Set<string>()
  readonly #isFull: boolean

  constructor(ctx: Context, roots: Root[], reach: Reach) {
    this.#ctx = ctx
    const known = ctx.db.all<{ path: string; stamp: string }>('SELECT * FROM sm_transcript_folders')
    this.#knownFolders = new Map(known.map(({ path, stamp }) => [path, stamp]))
    this.#isFull = reach === 'full' || known.length === 0
    if (reach === 'full' || this.#isFull) {
      this.#recall(ctx.db.all(STAMPS))
      for (const root of roots) this.#list(root, root.folder)
    } else {
      const latest = ctx.db.all<Stamp>(
        `${STAMPS} ORDER BY active_at DESC, path LIMIT ?`,
        reach.latest ?? LATEST_TRANSCRIPTS,
      )
      this.#recall(latest.filter(({ path }) => roots.some(({ folder }) => path.startsWith(folder + sep))))
      for (const root of roots)
        this.#listChanges(root, [
          ...latest.map(({ path }) => path),
          ...reach.named.map((path) => normalize(path)),
        ])
    }
  }

  #recall(stamps: Stamp[]): void {
    for (const stamp of stamps) this.stored.set(stamp.path, stamp)
  }

  #list(root: Root, start: string, isLeftOut?: (folder: string) => boolean): void {
    const { files, folders, skipped } = findTranscripts(root, start, isLeftOut)
    for (const file of files) this.files.set(file.path, { root, file })
    for (const folder of folders) this.#listedFolders.add(folder)
    this.skipped.push(...skipped)
  }

  #listChanges(root: Root, paths: string[]): void {
    const isOwn = (path: string): boolean => path.startsWith(root.folder + sep)
    for (const folder of [root.folder, ...this.#knownFolders.keys().filter(isOwn)]) {
      const stamp = folderStamp(folder, this.#startedAt)
      if (stamp !== '' && stamp === this.#knownFolders.get(folder)) continue
      const own = `${STAMPS} WHERE path > @start AND path < @start || char(1114111)
        AND NOT instr(substr(path, length(@start) + 1), @sep)`
      this.#recall(this.#ctx.db.all(own, { start: folder + sep, sep }))
      this.#listedFolders.add(folder)
      this.#list(root, folder, (inner) => this.#knownFolders.has(inner))
    }
    for (const path of paths.filter(isOwn)) {
      if (!isTranscriptName(path) || !mayLeadToTranscript(root, path)) continue
      try {
        const file = fileAt(path)
        if (file) this.files.set(path, { root, file })
      } catch (error) {
        this.skipped.push({ path, cause: causeOf(error) })
      }
    }
  }

  /** Call it once the files have been read. A folder that holds something `unread` is listed again next time. */
  remember(unread: string[], hasReadAny: boolean): void {
    const { db } = this.#ctx
    const isWorthIt = !this.#isFull || this.files.size > LIVE_TRANSCRIPTS
    if (!isWorthIt && this.#knownFolders.size === 0) return
    const unfinished = new Set(unread.flatMap((path) => [path, dirname(path)]))
    const stamps = new Map<string, string | undefined>()
    if (this.#isFull) for (const folder of this.#knownFolders.keys()) stamps.set(folder, undefined)
    for (const folder of isWorthIt ? this.#listedFolders : [])
      stamps.set(folder, unfinished.has(folder) ? '' : folderStamp(folder, this.#startedAt))
    const changed = [...stamps].filter(([folder, stamp]) => stamp !== this.#knownFolders.get(folder))
    // Every write makes an open window look again, so a folder that has only settled waits for another reason.
    const hasNews = changed.some(([folder]) => hasReadAny || this.#knownFolders.get(folder) !== '')
    if (!hasNews && !(this.#isFull && isFullListingDue(this.#ctx))) return
    db.write(() => {
      for (const [folder, stamp] of changed) {
        if (stamp === undefined) db.run('DELETE FROM sm_transcript_folders WHERE path = ?', folder)
        else db.run('INSERT OR REPLACE INTO sm_transcript_folders VALUES (?, ?)', folder, stamp)
      }
      if (this.#isFull) writeMeta(db, LISTED_AT, String(this.#ctx.now()))
    })
  }
}
