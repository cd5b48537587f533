import type { Context } from '#core/foundation/context/context.ts'
import { foreignTables } from '#core/foundation/db/schema.ts'
import type { Snapshots } from '#core/foundation/db/snapshots.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { loadManifest } from '#core/kernel/history/iterations.ts'

/** These have rules of their own. A snapshot that any other table names is kept, so new tables need no entry here. */
const WITH_OWN_RULES = ['sm_iterations', 'sm_journal', 'sm_trash']
/** Large, and they name no snapshot. */
const IRRELEVANT = [
  'sm_events',
  'sm_verdicts',
  'sm_uses',
  'sm_use_totals',
  'sm_use_pairs',
  'sm_references',
  'sm_counted',
  'sm_uncounted',
  'sm_transcript_folders',
  'sm_transcripts',
  'sm_read_loads',
  'sm_troubles',
  'sm_card_uses',
  'sm_terms',
  'sm_mentions',
  'sm_sightings',
  'sm_known_paths',
  'sm_stamps',
  'sm_stamp_log',
]

const HASH = /\b[\da-f]{64}\b/g
const UID = /\b[\da-f]{16}\b/g

/** The first is a merge base, and the latest is the live state. A missing skill may need any of them. */
const ITERATIONS = `
  SELECT skill_uid AS uid, manifest, at, (
    iteration IN (1, max(iteration) OVER (PARTITION BY skill_uid))
    OR (skill_uid, iteration) IN (SELECT skill_uid, iteration FROM sm_releases)
    OR skill_uid IN (SELECT uid FROM sm_skills WHERE missing)
  ) AS essential, lead(at) OVER (PARTITION BY skill_uid ORDER BY iteration) AS until
  FROM sm_iterations`

interface IterationUse {
  uid: string
  manifest: string
  at: number
  essential: number
  until: number | null
}

function filesListedIn(ctx: Context, key: string): { path: string; hash: string }[] {
  // Nothing marks a blob as a list of files but its shape.
  if (!ctx.snapshots.has(key) || ctx.snapshots.get(key).toString('latin1', 0, 9) !== '[{"path":') return []
  try {
    return loadManifest(ctx, key).flatMap((entry) => ('hash' in entry ? entry : []))
  } catch (error) {
    if (error instanceof SyntaxError) return []
    throw error
  }
}

/** The snapshots that a text names, with the files of those that are lists. */
export const snapshotsNamedIn = (ctx: Context, text: string): string[] =>
  [...new Set(text.match(HASH))].flatMap((key) => [key, ...filesListedIn(ctx, key).map(({ hash }) => hash)])

/**
 * The snapshots that nothing needs, and how many iterations lose a file with them. Every SKILL.md of a skill that
 * is still here stays, because it is the record of who changed what. `kept` are journals and trash entries that stay.
 */
export async function spareSnapshots(
  ctx: Context,
  cutoff: number,
  kept: string[],
): Promise<ReturnType<Snapshots['spare']> & { iterations: number }> {
  const { db } = ctx
  const skipped = new Set([...WITH_OWN_RULES, ...IRRELEVANT, ...foreignTables(db)])
  const texts = db
    .all<{ name: string }>("SELECT name FROM sqlite_master WHERE type = 'table'")
    .flatMap(({ name }) => (skipped.has(name) ? [] : db.all(`SELECT * FROM ${name}`)))
    .map((row) => JSON.stringify(row))
    .concat(kept)
  const needed = new Set<string>()
  for (const [index, text] of texts.entries()) {
    for (const key of snapshotsNamedIn(ctx, text)) needed.add(key)
    await ctx.job.step('skills', index, texts.length)
  }

  const skills = new Set([
    ...db.all<{ uid: string }>('SELECT uid FROM sm_skills').map(({ uid }) => uid),
    ...kept.flatMap((text) => text.match(UID) ?? []),
  ])
  const iterations = db.all<IterationUse>(ITERATIONS)
  const thinned: string[][] = []
  for (const [index, { uid, manifest, at, essential, until }] of iterations.entries()) {
    const files = filesListedIn(ctx, manifest)
    // An iteration is as recent as the last moment that it was live.
    const isWhole = (until ?? at) >= cutoff || (skills.has(uid) && essential)
    if (!isWhole) thinned.push(files.map(({ hash }) => hash))
    if (isWhole || skills.has(uid)) {
      needed.add(manifest)
      for (const { path, hash } of files) if (isWhole || isEntryName(path)) needed.add(hash)
    }
    await ctx.job.step('skills', index, iterations.length)
  }
  const spare = ctx.snapshots.spare(needed)
  return { ...spare, iterations: thinned.filter((keys) => keys.some((key) => spare.keys.has(key))).length }
}
