// Records what scans find that something else has done. Our own operations read the folders by another way, so they
// leave no news. A skill has at most one row, which says how it differs from when the person last looked.
import { dirname } from 'node:path'
import type { NewsEvent } from '#shared/model/news.ts'
import { isManaged, type SkillKind } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { deleteMeta, readMeta, writeMeta } from '#core/foundation/db/database.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, selfAndParents } from '#core/foundation/disk/locate.ts'
import { surveyFolder } from '#core/foundation/trees/survey.ts'
import { latestIteration } from '#core/kernel/history/iterations.ts'

export interface NewsRow {
  skill_uid: string
  event: NewsEvent
  /** The id and the kind at the time, because a skill that is gone has no row to ask. */
  skill_id: string
  skill_kind: SkillKind
  /** The plugin, or the folder that holds the skill. */
  place: string
  /** The hash of what its folder held before. */
  before_hash: string | null
  from_iteration: number | null
  to_iteration: number | null
  at: number
}

type Skill = Pick<SkillRow, 'uid' | 'id' | 'kind' | 'path' | 'source_url'>
type Details = Partial<Pick<NewsRow, 'before_hash' | 'from_iteration' | 'to_iteration'>>

const placeOf = ({ kind, source_url, path }: Skill): string =>
  (kind === 'plugin' && source_url) || dirname(path)

const newsOf = (ctx: Context, uid: string): NewsRow | undefined =>
  ctx.db.get('SELECT * FROM sm_news WHERE skill_uid = ?', uid)

function forget(ctx: Context, uid: string): void {
  ctx.db.run('DELETE FROM sm_news WHERE skill_uid = ?', uid)
}

function store(ctx: Context, event: NewsEvent, skill: Skill, details: Details = {}): void {
  ctx.db.run(
    'INSERT OR REPLACE INTO sm_news VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)',
    skill.uid,
    event,
    skill.id,
    skill.kind,
    placeOf(skill),
    details.before_hash ?? null,
    details.from_iteration ?? null,
    details.to_iteration ?? null,
    ctx.now(),
  )
}

/** Several changes add up to one, and to none if the last takes the others back. A new skill stays new. */
function noteChange(ctx: Context, skill: Skill, hash: string, change: Details): void {
  const known = newsOf(ctx, skill.uid)
  const earlier = known?.skill_kind === skill.kind ? known : undefined
  if (earlier?.event === 'added') return
  const { before_hash, from_iteration } = earlier ?? change
  if (before_hash === hash) forget(ctx, skill.uid)
  else
    store(ctx, skill.kind === 'plugin' ? 'updated' : 'changed', skill, {
      ...change,
      before_hash,
      from_iteration,
    })
}

/** Call before an outside edit to a skill with a history is recorded as its next iteration. */
export function noteOutsideEdit(ctx: Context, skill: Skill, treeHash: string): void {
  const latest = latestIteration(ctx, skill.uid)
  if (!latest || latest.tree_hash === treeHash) return
  noteChange(ctx, skill, treeHash, {
    before_hash: latest.tree_hash,
    from_iteration: latest.iteration,
    to_iteration: latest.iteration + 1,
  })
}

/** A real folder in a tool's care, and the skill that it holds. `tree_hash` is empty until all its files are read. */
type Sighted = Skill & Pick<SkillRow, 'entry_hash' | 'tree_hash'>

/** A copy that was compared with another has the hash of its own folder in its stamp. */
const sightedSkills = (ctx: Context): Sighted[] =>
  ctx.db
    .all<Sighted & { stamp: string }>(
      `SELECT uid, id, kind, real_path AS path, source_url, entry_hash, tree_hash, stamp
       FROM sm_sightings CROSS JOIN sm_skills ON uid = skill_uid WHERE kind != 'builtin'`,
    )
    .map(({ stamp, ...skill }) => ({ ...skill, tree_hash: stamp.split(':')[1] ?? skill.tree_hash }))

const hashIn = ({ tree_hash, entry_hash }: Sighted): string => tree_hash || entry_hash

function noteGone(ctx: Context, skill: Sighted): void {
  const earlier = newsOf(ctx, skill.uid)
  if (earlier?.event === 'added') forget(ctx, skill.uid)
  else store(ctx, 'gone', skill, { before_hash: earlier?.before_hash ?? hashIn(skill) })
}

/**
 * Goes by folders and not by rows, because an edit to one of several copies gives that copy, or the others, a new row.
 * One more copy of a known skill, as a new worktree holds, is no news.
 */
function compareSighted(
  ctx: Context,
  before: Sighted[],
  after: Sighted[],
  isOurs: (path: string) => boolean,
): void {
  const byPath = new Map(before.map((skill) => [skill.path, skill]))
  const byUid = new Map(before.map((skill) => [skill.uid, skill]))
  const gone = new Map(
    ctx.db.all<NewsRow>("SELECT * FROM sm_news WHERE event = 'gone'").map((row) => [row.skill_id, row]),
  )
  const copiesOf = Map.groupBy(after, ({ uid }) => uid)
  for (const copies of copiesOf.values()) {
    const skill = copies.find(({ path }) => byPath.has(path)) ?? copies[0]
    if (!skill || isManaged(skill.kind)) continue
    const was = byPath.get(skill.path) ?? byUid.get(skill.uid)
    // An installer may update a skill by deleting it and writing it again.
    const returned = was ? undefined : gone.get(skill.id)
    if (returned) forget(ctx, returned.skill_uid)
    const before_hash = was ? hashIn(was) : returned?.before_hash
    if (before_hash === skill.tree_hash || before_hash === skill.entry_hash || isOurs(skill.path)) continue
    if (before_hash === undefined) store(ctx, 'added', skill)
    else noteChange(ctx, skill, hashIn(skill), { before_hash })
  }
  const paths = new Set(after.map(({ path }) => path))
  const remaining = new Set(before.filter(({ path }) => paths.has(path)).map(({ uid }) => uid))
  for (const skill of byUid.values())
    if (
      !isManaged(skill.kind) &&
      !copiesOf.has(skill.uid) &&
      !remaining.has(skill.uid) &&
      !isOurs(skill.path)
    )
      noteGone(ctx, skill)
}

/** Whatever the first scan finds was there before we were. */
const WATCHING = 'watching_for_news'
/** What the tools held before a scan began to store changes. If that scan is interrupted, the next one compares with it. */
const BEFORE_SCAN = 'sighted_before_scan'
/** When an operation of ours was committed, until what it did in the tools' folders has been read. */
const OWN_CHANGE = 'own_change_unread'

export function noteOwnChange(ctx: Context): void {
  // It is compared with file times, so it goes by the system's clock.
  writeMeta(ctx.db, OWN_CHANGE, String(Date.now() + 1))
}

export function forgetOwnChange(ctx: Context): void {
  if (readMeta(ctx.db, OWN_CHANGE) !== undefined) deleteMeta(ctx.db, OWN_CHANGE)
}

/** For a folder that is gone, that is when the folder around it last changed. */
function hasChangedSince(folder: string, time: number): boolean {
  const nearest = selfAndParents(folder).map(entryAt).find(Boolean)
  return [nearest, ...surveyFolder(folder).entries.map(({ stats }) => stats)].some(
    (stats) => stats && stats.ctimeMs > time,
  )
}

/** Call in the transaction that stores a folder which something else has put in the library. */
export function noteNewInLibrary(ctx: Context, skill: Skill): void {
  if (readMeta(ctx.db, WATCHING) !== undefined) store(ctx, 'added', skill)
}

/** Call before storing outside changes to the skills in the tools' folders, and `noteSightedNews` after it. */
export function rememberSighted(ctx: Context): void {
  if (readMeta(ctx.db, WATCHING) !== undefined && readMeta(ctx.db, BEFORE_SCAN) === undefined)
    writeMeta(ctx.db, BEFORE_SCAN, JSON.stringify(sightedSkills(ctx)))
}

export function noteSightedNews(ctx: Context): void {
  const before = readMeta(ctx.db, BEFORE_SCAN)
  if (before === undefined) return
  const ownChange = readMeta(ctx.db, OWN_CHANGE)
  const isOurs = (path: string): boolean =>
    ownChange !== undefined && !hasChangedSince(path, Number(ownChange))
  ctx.db.write(() => {
    compareSighted(ctx, JSON.parse(before) as Sighted[], sightedSkills(ctx), isOurs)
    deleteMeta(ctx.db, BEFORE_SCAN)
  })
}

/** Call when a scan has read all folders. */
export function finishScanNews(ctx: Context): void {
  noteSightedNews(ctx)
  forgetOwnChange(ctx)
  if (readMeta(ctx.db, WATCHING) === undefined) writeMeta(ctx.db, WATCHING, 'yes')
}

export function forgetNews(ctx: Context, rows: NewsRow[]): void {
  for (const { skill_uid } of rows) forget(ctx, skill_uid)
}
