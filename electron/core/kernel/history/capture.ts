import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRecord } from '#core/foundation/db/rows.ts'
import { stampOf } from '#core/foundation/disk/locate.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { inTreeOrder, isAlwaysKept, surveyFolder, type Gap } from '#core/foundation/trees/survey.ts'
import {
  identityOf,
  isUnreadable,
  manifestOf,
  type ManifestEntry,
  type TreeEntry,
} from '#core/foundation/trees/tree.ts'
import { debtsOf, mustWait, paidAtAfter, type Debt } from './allowance.ts'
import { latestIteration, survivingManifest } from './iterations.ts'

type Skill = Pick<SkillRecord, 'uid' | 'path'>

/** `exact` comes before and after a change of ours. `rationed` is for scans, and lets a busy file wait its turn. */
export type Pace = 'exact' | 'rationed'

export interface Capture {
  /** What is on the disk. */
  entries: TreeEntry[]
  /** A file that could not be read, or that waits its turn, stands here as the latest iteration had it. */
  manifest: ManifestEntry[]
  /** The paths of those files. */
  assumed: Set<string>
  debts: Debt[]
  /** A change waits, so the folder must be read again even if nothing more happens to it. */
  isBehind: boolean
}

const parentFolder = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1) || './'

const hides = ({ folder, cause }: Gap, path: string): boolean =>
  path.startsWith(folder) && !(cause === 'bulk' && isAlwaysKept(path))

function latestFiles(ctx: Context, uid: string): Map<string, ManifestEntry> {
  const latest = latestIteration(ctx, uid)
  const files = latest ? survivingManifest(ctx, latest.manifest) : []
  return new Map(files.map((entry) => [entry.path, entry]))
}

/** A file that has just been put into the snapshots, with the stamp that it had before it was read. */
export interface KeptFile {
  stamp: string
  hash: string
}

/** Reads a skill's files into the snapshots. What cannot be read is never taken for deleted. */
export function captureFolder(ctx: Context, skill: Skill, pace: Pace, kept?: KeptFile): Capture {
  const { entries, gaps } = surveyFolder(skill.path)
  let latest: Map<string, ManifestEntry> | undefined
  const before = (): Map<string, ManifestEntry> => (latest ??= latestFiles(ctx, skill.uid))
  const isRationed = pace === 'rationed' && before().size > 0
  const debts = isRationed ? debtsOf(ctx, skill.uid) : new Map<string, Debt>()
  const spent = new Map<string, { bytes: number; stamp: string }>()
  const files = new Map<string, ManifestEntry>()
  const assumed = new Set<string>()
  const assume = (entry: ManifestEntry): void => {
    files.set(entry.path, entry)
    assumed.add(entry.path)
  }
  let isBehind = false

  for (const entry of entries) {
    const { path, stats } = entry
    const payer = isRationed && !isAlwaysKept(path) && (before().has(path) ? path : parentFolder(path))
    if (payer && mustWait(ctx, debts.get(payer))) {
      const last = before().get(path)
      if (last) assume(last)
      isBehind ||= debts.get(payer)?.stamp !== stampOf(stats)
      continue
    }
    const [now] =
      kept && isEntryName(path) && kept.stamp === stampOf(stats)
        ? [{ path, hash: kept.hash, mode: stats.mode & 0o777, kept: true }]
        : manifestOf(skill.path, [entry], ctx.snapshots)
    if (!now) continue
    const last = payer || isUnreadable(now) ? before().get(path) : undefined
    if (last && isUnreadable(now)) assume(last)
    else files.set(path, now)
    if (!payer || assumed.has(path) || (last && identityOf(last) === identityOf(now))) continue
    // A file that is too large to keep still has to be read whole.
    const bytes = 'hash' in now && now.kept ? ctx.snapshots.newBytesIn(now.hash) : stats.size
    spent.set(payer, { bytes: bytes + (spent.get(payer)?.bytes ?? 0), stamp: stampOf(stats) })
  }
  if (gaps.length > 0)
    for (const last of before().values())
      if (!files.has(last.path) && gaps.some((gap) => hides(gap, last.path))) assume(last)

  const manifest = [...files.values()]
  return {
    entries,
    manifest: gaps.length > 0 ? manifest.sort((a, b) => inTreeOrder(a.path, b.path)) : manifest,
    assumed,
    isBehind,
    debts: [...spent].map(([path, { bytes, stamp }]) => ({
      path,
      stamp,
      paid_at: paidAtAfter(ctx, debts.get(path), bytes),
    })),
  }
}
