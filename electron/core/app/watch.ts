import { setTimeout as sleep } from 'node:timers/promises'
import type { Progress } from '#shared/model/app.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { watchEntries, watchTrees } from '#core/foundation/disk/watch-sets.ts'
import { rescanFound } from '#core/kernel/reading/found.ts'
import { refreshSkills } from '#core/kernel/reading/reading.ts'
import { areStandingsOutdated } from '#core/kernel/records/outdated-standings.ts'
import { followWeb } from '#core/services/community/follow.ts'
import { settleStandings } from '#core/services/ranking/rescore.ts'
import { readGrowth } from '#core/services/usage/ingest.ts'
import { noticeProjects } from '#core/services/usage/notice-projects.ts'
import { TranscriptWatch } from '#core/services/usage/transcript-watch.ts'
import { lastSerial } from '#core/services/usage/uses.ts'
import type { Core } from './core.ts'
import { checkSourcesIfDue, syncIfDue } from './errands.ts'
import { followVectors } from './follow-vectors.ts'
import { isKnownAlready, skillsAround } from './hints.ts'
import { olderCopies } from './scan/older-copies.ts'
import { unusedDrops } from './storage/dropped.ts'
import { WatchedPaths } from './watched-paths.ts'

const DATABASE_POLL_MS = 200
const LULL_POLL_MS = 50
const SETTLE_MS = 150
const GROWTH_POLL_MS = 300
/** For whatever no watch has reported. */
const SCAN_POLL_MS = 15_000
/** While nothing else happens, scores only drift with the clock. Storing them makes the window ask again. */
const DRIFT_POLL_MS = 5 * 60_000

export interface LibraryWatch {
  /** The skill that the user has open. */
  focus: (skillId: string | null) => void
  /** Looks at every file, as when the window comes to the front. */
  sweep: () => void
  stop: () => Promise<void>
}

/**
 * Keeps the database in step with the disk while the app is open, and calls `onChange` after any write to it.
 * It starts no work until `isLull`, and the daily check of sources runs only while `isIdle`.
 */
export function watchLibrary(
  core: Core,
  onChange: () => void,
  isLull = () => true,
  isIdle = () => true,
): LibraryWatch {
  const ctx = core.context
  const hinted = new Set<string>()
  let watchedRoots: string[] = []
  let focused: string | null = null
  let version = ctx.db.version()
  let settling: NodeJS.Timeout | undefined
  let stopped = false
  let queue: Promise<unknown> = Promise.resolve()
  const queued = new Set<string>()

  /** Background work runs one piece at a time, and never waits twice. What fails now is tried again later. */
  const enqueue = (name: string, work: () => Promise<unknown>): void => {
    if (queued.has(name)) return
    queued.add(name)
    queue = queue
      .then(async () => {
        while (!isLull()) await sleep(LULL_POLL_MS)
        if (queued.delete(name) && !stopped) await work()
      })
      .catch((error: unknown) => console.error(`Background ${name} failed:`, error))
  }

  /** A scan that nobody asked for gives up the lock to a click. The next one then looks as deep as this was to. */
  let isSweepDue = false
  let ranked = { at: -Infinity, version: '' }
  const scan = async (): Promise<void> => {
    const [quick, givingWay] = [!isSweepDue, new AbortController()]
    const onProgress = ({ stage }: Progress): unknown =>
      stage === 'skills' && ctx.lock.isWanted && givingWay.abort()
    isSweepDue = false
    const isAtRest = quick && ranked.version === ctx.db.version() && ctx.now() - ranked.at < DRIFT_POLL_MS
    // The news goes by every folder, but by no score.
    const input = isAtRest ? { quick, before: 'news.list' } : { quick }
    try {
      await core.call('app.scan', input, { signal: givingWay.signal, onProgress })
      if (!isAtRest) ranked = { at: ctx.now(), version: ctx.db.version() }
      transcripts.followLatest()
    } catch (error) {
      if (!givingWay.signal.aborted) throw error
    }
    isSweepDue ||= !quick && givingWay.signal.aborted
  }

  const readHinted = async (): Promise<void> => {
    const paths = [...hinted]
    hinted.clear()
    const isOld = (path: string): boolean => isKnownAlready(ctx, path, watchedRoots)
    if (await ctx.lock.hold(ctx.job, async () => paths.every(isOld))) return onChange()
    await core.call('app.scan', { quick: true })
    await ctx.lock.hold(ctx.job, async () => {
      const touched = skillsAround(ctx, paths)
      const before = ctx.db.version()
      await refreshSkills(ctx, touched, 'rationed')
      if (ctx.db.version() !== before) await settleStandings(ctx)
    })
    // The scan above looked only at each SKILL.md. Now that the other files are read, copies can follow those too.
    if (olderCopies(ctx).length > 0) await core.call('app.scan', { quick: true })
    onChange()
    followLibrary()
  }
  const hint = (path: string): void => {
    hinted.add(path)
    settling ??= setTimeout(() => {
      settling = undefined
      enqueue('read', readHinted)
    }, SETTLE_MS)
  }

  const watched = new WatchedPaths(ctx)
  const roots = watchEntries(hint)
  const skills = watchTrees(hint)
  const followLibrary = (): void =>
    enqueue('watch', async () => {
      const wanted = watched.wanted(focused)
      roots.follow((watchedRoots = wanted.roots))
      skills.follow(wanted.skills)
    })
  followLibrary()
  enqueue('clean-up', async () => unusedDrops(ctx).forEach((path) => remove(path)))

  // A hook only stores its event, and leaves the ranking to whoever looks next.
  let rankedSerial = lastSerial(ctx)
  const rankUses = async (): Promise<void> => {
    rankedSerial = lastSerial(ctx)
    if (noticeProjects(ctx) > 0) await rescanFound(ctx)
    await settleStandings(ctx)
  }
  const transcripts = new TranscriptWatch(ctx)
  const readUses = (): Promise<void> =>
    ctx.lock.hold(ctx.job, async () => {
      const found = await readGrowth(ctx, transcripts.takeGrown())
      if (found || lastSerial(ctx) !== rankedSerial) await rankUses()
    })

  const web = followWeb(ctx, [
    (signal) => checkSourcesIfDue(core, signal, isIdle),
    (signal) => syncIfDue(core, signal),
  ])
  const stopVectors = followVectors(core, onChange)

  const noticeWrites = (): void => {
    if (!isLull() || version === (version = ctx.db.version())) return
    if (lastSerial(ctx) !== rankedSerial) enqueue('uses', readUses)
    if (areStandingsOutdated(ctx))
      enqueue('rescore', () => ctx.lock.hold(ctx.job, () => settleStandings(ctx)))
    web.noticeChange()
    onChange()
    followLibrary()
  }

  const timers = [
    setInterval(() => {
      try {
        if (!ctx.db.isInDoubt) return noticeWrites()
      } catch (error) {
        if (!ctx.db.isInDoubt) throw error
      }
      // The window asks again, and its first command mends the database.
      if (version !== (version = 'in doubt')) onChange()
    }, DATABASE_POLL_MS),
    setInterval(() => {
      if (transcripts.poll()) enqueue('uses', readUses)
    }, GROWTH_POLL_MS),
    setInterval(() => enqueue('scan', scan), SCAN_POLL_MS),
  ]

  return {
    focus: (skillId) => {
      if (focused === skillId) return
      focused = skillId
      followLibrary()
    },
    sweep: () => {
      isSweepDue = true
      enqueue('scan', scan)
    },
    stop: async () => {
      stopped = true
      stopVectors()
      for (const timer of [...timers, settling]) clearTimeout(timer)
      await Promise.all([queue, web.stop()])
      transcripts.close()
      await Promise.all([roots.close(), skills.close()])
    },
  }
}
