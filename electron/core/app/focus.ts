// A change to a few skills need not compare the whole library with the disk. It is planned first, and then whatever
// the plan rests on is compared. If any of that has changed, or the plan reaches further, all is scanned after all.
import { basename } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { fold } from '#shared/fold.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { PlacementRow, SkillRecord, SkillRow } from '#core/foundation/db/rows.ts'
import { errorCode, isInside } from '#core/foundation/disk/locate.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { recoverInterrupted } from '#core/kernel/journal/journal.ts'
import { currentRow, type RowChange } from '#core/kernel/journal/row-changes.ts'
import { areFoldersAsListed, rescanFound, stampOfToolFolders } from '#core/kernel/reading/found.ts'
import {
  anyEntryLooksChanged,
  noteListed,
  skillLooksChanged,
  stampOfFolders,
} from '#core/kernel/reading/glance.ts'
import { pathOfPlacement } from '#core/kernel/reading/ownership.ts'
import { rescanLibrary } from '#core/kernel/reading/rescan.ts'
import { areStandingsOutdated } from '#core/kernel/records/outdated-standings.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { refreshLibrary } from '#core/services/ranking/refresh.ts'
import { rescore } from '#core/services/ranking/rescore.ts'
import { MOST_SUBJECTS, type Subject } from './reach.ts'
import { isGitExclude } from './undo/derived.ts'

/** These say which folders are looked into, and which skill a folder counts as. */
const FAR_REACHING = new Set(['sm_replaced', 'sm_renames', 'sm_tools', 'sm_projects', 'sm_trials'])
const OF_TOOLS = new Set(['sm_placements', 'sm_targets', 'sm_hidden'])
const IDENTITY = ['id', 'kind', 'path', 'link_name', 'project']

/** Whether it adds, removes, renames or moves a skill. */
export const changesIdentity = (change: RowChange): boolean =>
  change.table === 'sm_skills' &&
  (change.kind !== 'update' || IDENTITY.some((column) => column in change.values))

function skillOf({ db }: Context, change: RowChange): string[] {
  const row = { ...currentRow(db, change), ...(change.kind !== 'delete' && change.values) }
  const uid = change.table === 'sm_skills' ? change.key.uid : row.skill_uid
  return typeof uid === 'string' ? [uid] : []
}

/** The skills that a draft is about, if they are few. */
function subjectsOf({ ctx, rows, concerned, touched }: Draft): string[] | undefined {
  if (rows.length > 10 * MOST_SUBJECTS || rows.some(({ table }) => FAR_REACHING.has(table))) return undefined
  const uids = new Set([...concerned, ...touched, ...rows.flatMap((change) => skillOf(ctx, change))])
  return uids.size > 0 && uids.size <= MOST_SUBJECTS ? [...uids] : undefined
}

/** Whether it writes only in skills, links and copies of ours, and so uncovers and hides nothing of anyone else's. */
function keepsToOurPlaces({ ctx, steps, rows, touched }: Draft, subjects: string[]): boolean {
  const changed = [...touched, ...rows.filter(changesIdentity).map(({ key }) => String(key.uid))]
  const arriving = rows.flatMap((change) =>
    change.table === 'sm_skills' && change.kind !== 'delete' ? (change.values as Partial<SkillRecord>) : [],
  )
  const kinds = [...changed.map((uid) => skillByUid(ctx, uid)), ...arriving].flatMap(
    (skill) => skill?.kind ?? [],
  )
  if (!kinds.every(isManaged)) return false

  const placed = rows.flatMap(({ table, key }) =>
    table === 'sm_placements' ? (key as Pick<PlacementRow, 'dir' | 'name'>) : [],
  )
  const paths = steps.flatMap((step) =>
    step.kind === 'mkdir' || step.kind === 'rmdir'
      ? []
      : step.kind === 'move'
        ? [step.from, step.path]
        : step.path,
  )
  const isMadeByUs = (placement: (typeof placed)[number]): boolean =>
    paths.some((path) => isInside(path, pathOfPlacement(placement))) &&
    !ctx.db.get('SELECT 1 FROM sm_sightings WHERE dir = ? AND name = ?', placement.dir, placement.name)
  const ours = [
    ctx.paths.skills,
    ctx.paths.state,
    ...subjects.flatMap((uid) => (touched.has(uid) ? (skillByUid(ctx, uid)?.path ?? []) : [])),
    ...placed.map(pathOfPlacement),
  ]
  return (
    placed.every(isMadeByUs) &&
    paths.every((path) => isGitExclude(path) || ours.some((folder) => isInside(path, folder)))
  )
}

const readsTools = ({ rows, effects }: Draft): boolean =>
  effects.length > 0 || rows.some(({ table }) => OF_TOOLS.has(table))

const readsFolders = (draft: Draft): boolean =>
  draft.readsEveryEntry || readsTools(draft) || draft.rows.some(changesIdentity)

function restsOnOutsideChange(draft: Draft, subjects: string[]): boolean {
  const { ctx } = draft
  if (subjects.some((uid) => skillLooksChanged(ctx, uid, 'quick'))) return true
  if (!readsFolders(draft)) return false
  if (!areFoldersAsListed(ctx)) return true
  if (draft.readsEveryEntry) return anyEntryLooksChanged(ctx, 'all')
  return readsTools(draft) && anyEntryLooksChanged(ctx, 'in tools')
}

/** A refusal may come of not knowing what is on the disk. */
async function planUnscanned(ctx: Context, plan: () => Promise<Draft>): Promise<Draft | undefined> {
  recoverInterrupted(ctx)
  try {
    return await plan()
  } catch (error) {
    if (error instanceof Refusal || errorCode(error) !== undefined) return undefined
    throw error
  }
}

/** Sets the focus on the draft's skills, if they are all that it concerns. */
function focusOn(draft: Draft, isSound: (subjects: string[]) => boolean = () => true): boolean {
  const { ctx } = draft
  // A conflict, or there being nothing to do, may come of not knowing what is on the disk.
  const subjects = ctx.focus && !draft.isEmpty && draft.conflicts.length === 0 && subjectsOf(draft)
  if (!ctx.focus || !subjects || !keepsToOurPlaces(draft, subjects) || !isSound(subjects)) return false
  ctx.focus.skills = subjects.map((uid) => ({ uid, names: namesOf(ctx, uid) }))
  return true
}

async function planAsOnDisk(ctx: Context, plan: () => Promise<Draft>): Promise<Draft> {
  const { focus, db } = ctx
  if (focus) focus.skills = undefined
  const early = focus?.scans === false ? await planUnscanned(ctx, plan) : undefined
  const plannedAt = db.version()
  if (early && focusOn(early, (subjects) => !restsOnOutsideChange(early, subjects))) return early
  if (focus) focus.scans = true
  await refreshLibrary(ctx, 'quick')
  const draft = early && db.version() === plannedAt ? early : await plan()
  focusOn(draft)
  return draft
}

/** A plan that turns out to go by the ranking, as a Top N does, is made again once that is up to date. */
export async function planCaughtUp(ctx: Context, plan: () => Promise<Draft>): Promise<Draft> {
  const draft = await planAsOnDisk(ctx, plan)
  if (!ctx.deferral?.endsIfRanked || !ctx.deferral.hasRanked || !areStandingsOutdated(ctx)) return draft
  await rescore(ctx)
  return planAsOnDisk(ctx, plan)
}

type Named = Pick<SkillRow, 'id' | 'link_name' | 'name'>

const namesIn = ({ id, link_name, name }: Named): string[] => [id, link_name, name].map(fold)

function namesOf(ctx: Context, uid: string): string[] {
  const skill = skillByUid(ctx, uid)
  return skill ? namesIn(skill) : []
}

/** A found skill that is gone keeps its id while it has tags or ratings. */
const SIGHTED = `SELECT uid, id, link_name, sm_skills.name, sm_sightings.name AS folder
  FROM sm_sightings LEFT JOIN sm_skills ON uid = skill_uid
  UNION ALL SELECT uid, id, link_name, name, link_name FROM sm_skills WHERE missing AND kind NOT IN ('library', 'linked')`

/** Whether a folder in some tool is, or may now have become or ceased to be, a copy of one of these skills. */
function mayHaveCopies(ctx: Context, skills: Subject[]): boolean {
  const names = new Set(skills.flatMap(({ uid, names: former }) => [...former, ...namesOf(ctx, uid)]))
  return ctx.db
    .all<Named & { uid: string | null; folder: string }>(SIGHTED)
    .some(
      (row) =>
        row.uid === null || [...namesIn(row), fold(basename(row.folder))].some((name) => names.has(name)),
    )
}

/** The folders were as listed a moment ago, and what has changed since is the operation's own doing. */
export function noteOwnListings(ctx: Context, draft: Draft): void {
  if (!readsFolders(draft) || draft.steps.length === 0 || draft.rows.length > 10 * MOST_SUBJECTS) return
  noteListed(ctx, 'library', stampOfFolders([ctx.paths.skills]))
  if (readsTools(draft)) noteListed(ctx, 'tools', stampOfToolFolders(ctx))
}

/** After a change to these skills alone. Returns how many other skills it turned out to change. */
export async function followFocused(ctx: Context, draft: Draft, skills: Subject[]): Promise<number> {
  const changesSkills = draft.touched.size > 0 || draft.rows.some(changesIdentity)
  if (ctx.focus && changesSkills && mayHaveCopies(ctx, skills)) {
    ctx.focus.skills = undefined
    // The operation wrote in no folder of anyone else's, so whatever else a first scan finds is news.
    return (await (ctx.focus.scans ? rescanFound(ctx) : rescanLibrary(ctx, 'quick'))).changedSkills
  }
  noteOwnListings(ctx, draft)
  return 0
}

const NAMESAKE = `WITH names (text) AS (
    SELECT link_name FROM sm_skills WHERE uid = @uid UNION SELECT name FROM sm_skills WHERE uid = @uid
    UNION SELECT link_name FROM sm_renames WHERE skill_uid = @uid UNION SELECT name FROM sm_renames WHERE skill_uid = @uid)
  SELECT 1 FROM sm_skills WHERE uid != @uid AND (link_name IN names OR name IN names)`

/** After a change: the few skills whose uses, ratings and tests can count differently now. Nothing if any skill's can. */
export function skillsToRescore(draft: Draft, subjects: Subject[] | undefined): string[] | undefined {
  const { ctx, rows, touched, undoes } = draft
  const handsOver = ({ table, kind }: RowChange): boolean =>
    table === 'sm_replaced' || table === 'sm_ratings' || (table === 'sm_skills' && kind === 'delete')
  if (!subjects && (!ctx.deferral || undoes !== null || rows.some(handsOver))) return undefined
  const changed = rows.flatMap(({ table, key }) => (table === 'sm_skills' ? String(key.uid) : []))
  const uids = subjects?.map(({ uid }) => uid) ?? [...new Set([...touched, ...changed])]
  if (uids.length > MOST_SUBJECTS) return undefined
  // A use that gives only a name counts for a skill only while no other has that name.
  return rows.some(changesIdentity) && uids.some((uid) => ctx.db.get(NAMESAKE, { uid })) ? undefined : uids
}
