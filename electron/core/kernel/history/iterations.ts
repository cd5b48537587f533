import { Refusal } from '#shared/errors.ts'
import { describe, type Message } from '#shared/messages.ts'
import type { FileDiff } from '#shared/model/plan.ts'
import type { Iteration } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRecord, Tables } from '#core/foundation/db/rows.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { changedEntries, diffOfEntries } from '#core/foundation/trees/diff.ts'
import type { ManifestEntry } from '#core/foundation/trees/tree.ts'

export interface Attribution {
  author: string
  summary: Message
  reason: string | null
}

interface IterationRow {
  iteration: number
  tree_hash: string
  /** The key of its list of files in the snapshots. */
  manifest: string
  at: number
  author: string
  summary: string
  reason: string | null
}

export function latestIteration(ctx: Context, uid: string): IterationRow | undefined {
  return ctx.db.get('SELECT * FROM sm_iterations WHERE skill_uid = ? ORDER BY iteration DESC LIMIT 1', uid)
}

/** Adds an iteration, unless the folder is as the latest one left it. */
export function recordIteration(
  ctx: Context,
  uid: string,
  tree: { hash: string; manifest: string },
  by: (isFirst: boolean) => Attribution,
): void {
  const latest = latestIteration(ctx, uid)
  if (latest?.tree_hash === tree.hash) return
  const { author, summary, reason } = by(!latest)
  ctx.db.run(
    `INSERT INTO sm_iterations (skill_uid, iteration, tree_hash, manifest, at, author, summary, reason)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
    uid,
    (latest?.iteration ?? 0) + 1,
    tree.hash,
    tree.manifest,
    ctx.now(),
    author,
    JSON.stringify(summary),
    reason,
  )
}

export function everHadContent(ctx: Context, uid: string, treeHash: string): boolean {
  return (
    ctx.db.get('SELECT 1 FROM sm_iterations WHERE skill_uid = ? AND tree_hash = ?', uid, treeHash) !==
    undefined
  )
}

const proposerIn = ({ code, params: { author } }: Message): string | null =>
  (code.startsWith('op.approveProposal') || code === 'op.promoteTrial') && typeof author === 'string'
    ? author
    : null

export function listIterations(ctx: Context, uid: string): Iteration[] {
  return ctx.db
    .all<IterationRow>('SELECT * FROM sm_iterations WHERE skill_uid = ? ORDER BY iteration', uid)
    .map((row) => {
      const summary = JSON.parse(row.summary) as Message
      return {
        iteration: row.iteration,
        at: new Date(row.at).toISOString(),
        author: row.author,
        proposedBy: proposerIn(summary),
        reason: row.reason ?? describe(summary),
        summary,
        reasonGiven: row.reason !== null,
      }
    })
}

export const storeManifest = (ctx: Context, manifest: ManifestEntry[]): string =>
  ctx.snapshots.put(Buffer.from(JSON.stringify(manifest)))

export const loadManifest = (ctx: Context, key: string): ManifestEntry[] =>
  JSON.parse(decodeText(ctx.snapshots.get(key))) as ManifestEntry[]

const isGone = (ctx: Context, entry: ManifestEntry): boolean =>
  'hash' in entry && entry.kept && !ctx.snapshots.has(entry.hash)

export const isKeptWhole = (ctx: Context, key: string): boolean =>
  ctx.snapshots.has(key) && !loadManifest(ctx, key).some((entry) => isGone(ctx, entry))

/** What a clean-up or damage has left of it: enough to show or to merge from, but not to restore. */
export function survivingManifest(ctx: Context, key: string): ManifestEntry[] {
  const entries = ctx.snapshots.has(key) ? loadManifest(ctx, key) : []
  return entries.map((entry) => (isGone(ctx, entry) ? { ...entry, kept: false } : entry))
}

/** An iteration's number, or a release's tag as it is stored. */
export type Version = number | string

export const survivingAt = (ctx: Context, skill: SkillRecord, version: Version): ManifestEntry[] =>
  manifestAt(ctx, skill, version, survivingManifest)

/** Iteration 0 is the empty folder before the first. */
export function manifestAt(
  ctx: Context,
  skill: SkillRecord,
  iteration: Version,
  load = loadManifest,
): ManifestEntry[] {
  if (typeof iteration === 'string') {
    const sql = 'SELECT * FROM sm_releases WHERE skill_uid = ? AND tag = ?'
    const release = ctx.db.get<Tables['sm_releases']>(sql, skill.uid, iteration)
    if (!release) throw new Refusal('error.noSuchRelease', { skill: skill.id, tag: iteration })
    return release.files ? load(ctx, release.files) : manifestAt(ctx, skill, release.iteration, load)
  }
  if (iteration === 0) return []
  const row = ctx.db.get<IterationRow>(
    'SELECT * FROM sm_iterations WHERE skill_uid = ? AND iteration = ?',
    skill.uid,
    iteration,
  )
  if (!row) {
    const count = latestIteration(ctx, skill.uid)?.iteration ?? 0
    throw new Refusal('error.noSuchIteration', { skill: skill.id, iteration, count })
  }
  return load(ctx, row.manifest)
}

/** A release that came by sync has nothing before it here, so it is set against the live files. */
const versionBefore = (ctx: Context, { uid }: SkillRecord, version: Version): number =>
  typeof version === 'number' ? Math.max(0, version - 1) : (latestIteration(ctx, uid)?.iteration ?? 0)

export function diffIterations(ctx: Context, skill: SkillRecord, from?: Version, to?: Version): FileDiff[] {
  const last = to ?? latestIteration(ctx, skill.uid)?.iteration ?? 0
  const after = survivingAt(ctx, skill, last)
  const before = survivingAt(ctx, skill, from ?? versionBefore(ctx, skill, last))
  return changedEntries(before, after).map((change) => diffOfEntries(ctx.snapshots, change))
}

/** As `diffIterations`, but an iteration that was asked for and is lost is refused, not taken for an empty folder. */
export function diffAsAsked(ctx: Context, skill: SkillRecord, from?: Version, to?: Version): FileDiff[] {
  for (const iteration of [from, to]) if (iteration) manifestAt(ctx, skill, iteration)
  return diffIterations(ctx, skill, from, to)
}

/** The latest iteration that still had a SKILL.md. */
export function lastWholeIteration(ctx: Context, skill: SkillRecord): number | null {
  for (let iteration = latestIteration(ctx, skill.uid)?.iteration ?? 0; iteration > 0; iteration--) {
    if (survivingAt(ctx, skill, iteration).some(({ path }) => isEntryName(path))) return iteration
  }
  return null
}

/** The summaries of the iterations that arrived by sync. */
export const RECEIVED = new Set(['op.sync', 'op.acceptSynced'])
