import { message } from '#shared/messages.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillFacts, SkillRecord, SkillRow } from '#core/foundation/db/rows.ts'
import { isFolder, listFolder, peekFolder, stampOf, targetAt } from '#core/foundation/disk/locate.ts'
import { isCardPath } from '#core/foundation/skill-text/card-paths.ts'
import { entryAmong } from '#core/foundation/skill-text/entry-file.ts'
import { surveyFolder } from '#core/foundation/trees/survey.ts'
import { treeStampOf } from '#core/foundation/trees/tree.ts'
import { storeDebts, type Debt } from '#core/kernel/history/allowance.ts'
import type { Pace } from '#core/kernel/history/capture.ts'
import { recordIteration, type Attribution } from '#core/kernel/history/iterations.ts'
import { keepManifest, type ManifestReading } from '#core/kernel/manifests/keeping.ts'
import { skillByUid, type SkillPlace } from '#core/kernel/skills/skills.ts'
import { noteOutsideEdit, noteSightedNews, rememberSighted } from './news.ts'
import { storeTerms } from './terms.ts'
import { markStandings } from '#core/kernel/records/outdated-standings.ts'
import { storeFacts } from '#core/kernel/records/skill-rows.ts'

/** What a skill's folder holds right now, ready to be stored. */
export interface Reading {
  uid: string
  facts: Partial<SkillFacts>
  terms?: Uint8Array
  tree?: { hash: string; manifest: string }
  debts?: Debt[]
  /** `null` if it is not runnable. */
  runnable?: ManifestReading | null
  /** Why it could not be read in full. */
  trouble?: { path: string; cause: string }
}

/** Stands in for the hash of a SKILL.md that is too large to read. */
export const OVERSIZED = 'oversized:'

const fromOutside = (isFirst: boolean): Attribution => ({
  author: 'outside',
  summary: message(isFirst ? 'history.firstSeen' : 'history.outsideEdit'),
  reason: null,
})

const BEFORE_READING = [
  'uid',
  'id',
  'kind',
  'path',
  'source_url',
  'missing',
  'mutable',
  'approved_hash',
  'entry_hash',
] as const

/** Call inside a write transaction. Without `by`, a new state of the folder is put down to an outside edit. */
export function storeReading(ctx: Context, reading: Reading, by?: Attribution): void {
  const { uid, facts, terms, tree, runnable } = reading
  const before = ctx.db.get<Pick<SkillRow, (typeof BEFORE_READING)[number]>>(
    `SELECT ${BEFORE_READING.join()} FROM sm_skills WHERE uid = ?`,
    uid,
  )
  if (!before) return
  // A lost folder and an edit to a protected SKILL.md wait in Review for a decision, and need no news as well.
  const waitsInReview =
    before.missing || facts.missing || (!before.mutable && facts.entry_hash !== before.entry_hash)
  if (tree && !by && !waitsInReview) noteOutsideEdit(ctx, before, tree.hash)
  storeFacts(ctx.db, uid, { ...facts, approved_hash: before.approved_hash ?? facts.entry_hash ?? null })
  if (terms && facts.entry_hash !== before.entry_hash) storeTerms(ctx, uid, terms)
  if (runnable !== undefined) keepManifest(ctx, uid, runnable)
  if (tree) recordIteration(ctx, uid, tree, by ? () => by : fromOutside)
  storeDebts(ctx, uid, reading.debts ?? [])
  rememberPath(ctx, before.path, uid)
}

const HEIRS = `WITH RECURSIVE heirs(uid) AS (
  SELECT sm_known_paths.skill_uid UNION SELECT old.skill_uid FROM sm_replaced old JOIN heirs USING (uid)) SELECT uid FROM heirs`

/**
 * Transcripts name a skill by whichever path the agent used, perhaps one that it has since left. A path of a skill
 * that was given up stays that skill's: its uses count for the heir, and return to it with an undo.
 */
export function rememberPath(ctx: Context, path: string, uid: string): void {
  ctx.db.run(
    `INSERT INTO sm_known_paths (path, skill_uid) VALUES (?, ?)
     ON CONFLICT DO UPDATE SET skill_uid = excluded.skill_uid WHERE skill_uid != excluded.skill_uid
       AND (skill_uid IN (SELECT uid FROM sm_skills) OR excluded.skill_uid NOT IN (${HEIRS}))`,
    path,
    uid,
  )
}

/** A skill that comes back from the trash does not get back the places that its heir has taken. */
export function leavePathsToHeir(ctx: Context, uid: string): void {
  const heir = ctx.db.get<{ skill_uid: string }>('SELECT skill_uid FROM sm_replaced WHERE uid = ?', uid)
  if (heir) ctx.db.run('UPDATE sm_known_paths SET skill_uid = ? WHERE skill_uid = ?', heir.skill_uid, uid)
}

/** `quick` looks at SKILL.md alone, `cards` also at every file of the skills that have cards, and `deep` at every file. */
export type Depth = 'quick' | 'cards' | 'deep'

const hasCards = ({ card_count, path }: SkillPlace): boolean =>
  card_count > 0 ||
  (isFolder(`${path}/references`) &&
    peekFolder(`${path}/references`).some(({ name }) => isCardPath(`references/${name}`)))

export function entryLooksChanged(
  skill: Pick<SkillPlace, 'path' | 'missing' | 'entry_file' | 'entry_stamp'>,
): boolean {
  try {
    if (skill.missing) return entryAmong(skill.path, listFolder(skill.path)) !== undefined
    const stats = targetAt(`${skill.path}/${skill.entry_file}`)
    return !stats || stampOf(stats) !== skill.entry_stamp
  } catch {
    // Reading it will say what is wrong.
    return true
  }
}

export function looksChanged(skill: SkillPlace, depth: Depth): boolean {
  if (entryLooksChanged(skill)) return true
  try {
    return (
      !skill.missing &&
      (depth === 'deep' || (depth === 'cards' && hasCards(skill))) &&
      skill.kind !== 'builtin' &&
      treeStampOf(surveyFolder(skill.path).entries) !== skill.tree_stamp
    )
  } catch {
    return true
  }
}

const BATCH = 500

/** Reads the skills and stores what they hold. `prepare` runs first in each one's transaction. */
export async function rereadSkills<Skill extends SkillRecord>(
  ctx: Context,
  skills: Skill[],
  prepare?: (skill: Skill) => void,
  pace: Pace = 'rationed',
): Promise<Reading[]> {
  const readings: Reading[] = []
  for (let start = 0; start < skills.length; start += BATCH) {
    const { readSkill } = await import('./read-skill.ts')
    const batch: [Skill, Reading][] = []
    for (const skill of skills.slice(start, start + BATCH)) {
      batch.push([skill, readSkill(ctx, skill, pace)])
      await ctx.job.step('skills', start + batch.length, skills.length)
    }
    ctx.snapshots.save()
    ctx.db.write(() => {
      markStandings(ctx, 'outdated')
      for (const [skill, reading] of batch) {
        prepare?.(skill)
        storeReading(ctx, reading)
        readings.push(reading)
      }
    })
  }
  return readings
}

/** Keeps any outside edit as an iteration of its own, so that the change about to be made cannot hide it. */
export async function refreshSkills(
  ctx: Context,
  skills: SkillRow[],
  pace: Pace = 'exact',
): Promise<SkillRow[]> {
  const changed = skills.filter((skill) => skill.missing || looksChanged(skill, 'deep'))
  if (changed.length === 0) return skills
  const hasUnmanaged = changed.some(({ kind }) => !isManaged(kind))
  if (hasUnmanaged) rememberSighted(ctx)
  await rereadSkills(ctx, changed, undefined, pace)
  if (hasUnmanaged) noteSightedNews(ctx)
  return skills.map((skill) => skillByUid(ctx, skill.uid) ?? skill)
}

export async function refreshSkill(ctx: Context, skill: SkillRow): Promise<SkillRow> {
  return (await refreshSkills(ctx, [skill]))[0] ?? skill
}
