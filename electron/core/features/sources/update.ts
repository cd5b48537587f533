import { posix } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { isFetched, type UpdateReport } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { shortList } from '#core/foundation/disk/text.ts'
import { parseSkill } from '#core/foundation/skill-text/document.ts'
import { ENTRY_FILE, isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { planCopy, type CopyPlan } from '#core/foundation/trees/copy.ts'
import { changedEntries, isSameTree, type EntryChange } from '#core/foundation/trees/diff.ts'
import { mergeTrees, withPathsOf } from '#core/foundation/trees/merge.ts'
import { keptBytes, type ManifestEntry, type Tree } from '#core/foundation/trees/tree.ts'
import { storeManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import { approveEntry, holdFor, setUpdateState, storeUpdateState } from '#core/kernel/records/skill-rows.ts'
import { originOf, type StoredOrigin } from '#core/kernel/skills/origin.ts'
import {
  allSkills,
  assertPresent,
  byUid,
  isHeld,
  protectionOf,
  requireSkills,
  skillByUid,
  skillsAmong,
  summaryOf,
} from '#core/kernel/skills/skills.ts'
import { refreshLibrary } from '#core/services/ranking/refresh.ts'
import { filesAmong, lookOf } from '#core/services/risks/look.ts'
import { risksIn, seriousKeys } from '#core/services/risks/scan.ts'
import { isScript } from '#core/services/risks/scripts.ts'
import { acceptTree, changesEntry, currentTree, writeTree } from '#core/features/merging/write-tree.ts'
import { carryOnto, newRisks, type Merge, type Settlements } from '#core/features/pending/pending-change.ts'
import { withdrawSkills } from '#core/features/targets/withdraw.ts'
import { largeAmong, packagesHashOf, replaceLargeFiles, replacePackages } from './bulk.ts'
import { LastCheck, type Finding } from './last-check.ts'
import { findReinstalls, markHandled, offerOf, recordUpdate, type Reinstall } from './reinstalled.ts'
import { surveyUpstreams } from './survey.ts'
import { dropWaitingUpdate, type Survey, type Upstream } from './upstream.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'
import { withLocalNames } from '#core/features/naming/local-names.ts'
import { withLocalVersion } from '#core/features/naming/local-versions.ts'

const arrivingIn = (changes: EntryChange[]): Tree => changes.flatMap(({ after }) => after ?? [])

interface Update extends Merge {
  skill: SkillRow
  base: Tree
  theirs: Tree
  changes: EntryChange[]
}

export function mergeUpdate(
  ctx: Context,
  skill: SkillRow,
  installed: Tree,
  offered: Tree,
  { settlements, overwritten }: { settlements?: Settlements; overwritten?: Tree } = {},
): Update {
  const current = currentTree(ctx, skill)
  const named = withLocalNames(ctx, skill, overwritten ?? current, [installed, offered])
  const [base, theirs] = withLocalVersion(ctx, skill, current, ...named)
  const merge = {
    ...carryOnto(ctx, overwritten ?? current, { base, proposed: theirs }, settlements),
    current,
  }
  const changes = changedEntries(merge.current, merge.merged)
  const arriving = [
    ...arrivingIn(changes),
    ...theirs.filter(({ path }) => merge.conflicts.some((each) => each.path === path)),
  ]
  const replaced = merge.current.filter(({ path }) => arriving.some((each) => each.path === path))
  const risks = newRisks(skill, risksIn(ctx.snapshots, replaced), risksIn(ctx.snapshots, arriving))
  return { ...merge, skill, base, theirs, changes, risks }
}

/** Applies the update to the approved text too, so that only the outside edit remains to be reviewed. */
function carryApproval(draft: Draft, { skill, base, theirs, current }: Update): void {
  const entry = entryFileIn(current)
  if (protectionOf(skill) !== 'changed' || !entry || !('hash' in entry) || !skill.approved_hash) return
  const mine = current.map((each) => (each === entry ? { ...entry, hash: skill.approved_hash ?? '' } : each))
  const { merged, conflicts } = mergeTrees(draft.ctx.snapshots, { base, mine, theirs })
  const accepted = entryFileIn(merged)
  if (accepted && 'hash' in accepted && !conflicts.some(({ path }) => path === entry.path)) {
    approveEntry(draft, skill, accepted.hash)
  }
}

/** True if a script or any SKILL.md arrives, changes or goes, be it a file or a link to one. */
function changesBehaviour({ changes, merged }: Update): boolean {
  const matters = (entry: ManifestEntry | undefined): boolean =>
    !!entry &&
    (isEntryName(posix.basename(entry.path)) || isScript(entry.path, 'mode' in entry ? entry.mode : 0))
  const linkedTo = merged.flatMap((entry) =>
    'link' in entry && matters(entry) ? posix.join(posix.dirname(entry.path), entry.link) : [],
  )
  return changes.some(
    ({ path, before, after }) => matters(before) || matters(after) || linkedTo.includes(path),
  )
}

/** A held skill stays held for the findings that the update leaves in it, and is released if there are none. */
function carryHold(draft: Draft, { skill, current, merged, risks }: Update): void {
  if (!isHeld(skill)) return
  const seen = new Set([...parseList(skill.dismissed_risks), ...risks.map(({ key }) => key)])
  // An update does not reach bundled dependencies or a file too large to keep, so it cannot clear them.
  const before = new Set(seriousKeys(risksIn(draft.ctx.snapshots, current)))
  const untouched = parseList(skill.held_for).filter((key) => !before.has(key))
  const left = seriousKeys(risksIn(draft.ctx.snapshots, merged)).filter((key) => !seen.has(key))
  holdFor(draft, skill, [...untouched, ...left])
}

/**
 * Writes an update that has no open conflict. Seeing its diff and agreeing is the confirmation for SKILL.md.
 * `copy` are the source's files, which an update that has waited no longer has.
 */
export function takeUpdate(draft: Draft, update: Update, origin: StoredOrigin, copy?: CopyPlan): void {
  const { snapshots } = draft.ctx
  const { skill, current, merged, changes, risks } = update
  const large = largeAmong(skill, changes)
  const isLarge = (path: string): boolean => large.some((change) => change.path === path)
  const postponed = copy ? [] : large.map(({ path }) => path)
  if (postponed.length > 0) {
    const base = storeManifest(draft.ctx, withPathsOf(update.theirs, update.base, isLarge))
    recordUpdate(draft, skill, { ...origin, base }, 'available')
    draft.notice('notice.largeFilesLater', { skill: skill.id, files: postponed.join(', ') })
  } else recordUpdate(draft, skill, origin, 'current')
  dropWaitingUpdate(draft, skill)
  if (changes.length === 0) return

  acceptTree(draft, skill, current, withPathsOf(merged, current, isLarge))
  if (copy) replaceLargeFiles(draft, skill, large, copy)
  carryApproval(draft, update)
  carryHold(draft, update)

  const files = filesAmong(snapshots, arrivingIn(changes))
  const document = parseSkill(keptBytes(snapshots, entryFileIn(merged)), skill.link_name, ENTRY_FILE)
  const closest = skillByUid(draft.ctx, skill.closest_uid ?? '')
  const overlap = closest ? { id: closest.id, similarity: 1 - (skill.uniqueness ?? 1) } : null
  draft.looks.push({ ...lookOf(skill.id, document, files, risks), overlap })
  if (changesEntry(changes, merged) || changesBehaviour(update) || risks.length > 0)
    draft.consent('consent.update', { skill: skill.id })
}

/** The hash of the source's bundled packages, if they are not those that the skill last got from it. */
function newPackages(skill: SkillRow, copy: CopyPlan): string | undefined {
  const offered = packagesHashOf(copy)
  if (!offered) return undefined
  const installed = originOf(skill)?.packages ?? packagesHashOf(planCopy(skill.path, null))
  return offered === installed ? undefined : offered
}

type Chosen = Survey & { uids: Set<string> }

async function chosenSkills(ctx: Context, ids: string[] | undefined): Promise<SkillRow[]> {
  await ctx.lock.hold(ctx.job, () => refreshLibrary(ctx, 'quick'))
  const skills = ids
    ? requireSkills(ctx, ids).map(assertPresent)
    : allSkills(ctx).filter(({ missing }) => !missing)
  const orphans = ids ? skills.filter(({ origin }) => origin === null) : []
  const reinstalls = orphans.length > 0 ? findReinstalls(ctx) : undefined
  const orphan = orphans.find(({ uid }) => !reinstalls?.has(uid))
  if (orphan) throw new Refusal('error.noOrigin', { skill: orphan.id })
  return skills
}

export async function surveyChosen(ctx: Context, ids: string[] | undefined, reuse: boolean): Promise<Chosen> {
  const skills = await chosenSkills(ctx, ids)
  return { ...(await surveyUpstreams(ctx, skills, reuse)), uids: new Set(skills.map(({ uid }) => uid)) }
}

/** In id order, so that the plan is the same however the fetches were timed. */
function surveyed(ctx: Context, { upstreams, uids }: Chosen) {
  const reinstalls = findReinstalls(ctx)
  return skillsAmong(ctx, uids).flatMap((skill) => {
    if (skill.missing) return []
    const [source, reinstall] = [upstreams.get(skill.uid), reinstalls.get(skill.uid)]
    const upstream = reinstall ? offerOf(ctx, reinstall, source) : source
    return upstream ? [{ skill, upstream, reinstall }] : []
  })
}

function checkOne(
  ctx: Context,
  skill: SkillRow,
  upstream: Upstream,
  reinstall: Reinstall | undefined,
): Finding {
  if (upstream.state !== 'found') return upstream
  const { changes, conflicts } = mergeUpdate(ctx, skill, upstream.base, upstream.theirs, reinstall)
  const isNewer = !!reinstall || changes.length > 0 || newPackages(skill, upstream.copy) !== undefined
  const state = conflicts.length > 0 ? 'conflict' : isNewer ? 'available' : 'current'
  return { state, said: upstream.said[0] ?? null }
}

export async function checkUpdates(
  ctx: Context,
  { ids }: ParsedInput<'updates.check'>,
): Promise<UpdateReport> {
  const chosen = await chosenSkills(ctx, ids)
  const reinstalls = findReinstalls(ctx)
  const last = new LastCheck(ctx, reinstalls)
  const { upstreams, newSiblings } = await surveyUpstreams(ctx, chosen, false, last)
  // An update may have been applied while the sources were fetched.
  const now = byUid(allSkills(ctx))
  const checked: ({ skill: SkillRow } & Finding)[] = []
  for (const [index, { uid, origin }] of chosen.entries()) {
    await ctx.job.step('skills', index, chosen.length)
    const [skill, source, reinstall] = [now.get(uid), upstreams.get(uid), reinstalls.get(uid)]
    if (!skill || skill.missing || skill.origin !== origin) continue
    const upstream = reinstall ? offerOf(ctx, reinstall, source) : source
    const finding = upstream ? checkOne(ctx, skill, upstream, reinstall) : last.recalled.get(uid)
    if (!finding) continue
    last.note(skill, finding)
    checked.push({ skill, ...finding })
  }
  ctx.db.write(() => {
    // A check that nobody asked for keeps what is known, where it cannot reach the source.
    for (const { skill, state } of checked)
      if (state !== skill.update_state && (state !== 'failed' || !ctx.job.isUnattended))
        storeUpdateState(ctx.db, skill.uid, state)
  })
  last.save()
  return { skills: checked.map(({ skill, state, said }) => ({ id: skill.id, state, said })), newSiblings }
}

/** Returns the skills that another installer had written again, whose places the caller takes back. */
export async function planUpdates(draft: Draft, survey: Chosen, areNamed: boolean): Promise<Reinstall[]> {
  const { ctx } = draft
  const reinstalls: Reinstall[] = []
  const updated: SkillRow[] = []
  const held: SkillRow[] = []
  const said = new Set<string>()
  for (const { skill: row, upstream, reinstall } of surveyed(ctx, survey)) {
    if (upstream.state !== 'found') {
      // A local source that is gone, or a skill that its source dropped, is no failure of updating everything.
      const matters = areNamed || (upstream.state === 'failed' && isFetched(originOf(row)?.kind))
      if (!said.has(JSON.stringify(upstream.said)))
        (matters ? draft.failures : draft.notices).push(upstream.said)
      said.add(JSON.stringify(upstream.said))
      continue
    }
    draft.notices.push(...upstream.said)
    const update = mergeUpdate(ctx, await refreshSkill(ctx, row), upstream.base, upstream.theirs, reinstall)
    const { skill, conflicts, changes, risks } = update
    if (reinstall) reinstalls.push(reinstall)
    if (reinstall?.overwritten) markHandled(draft, reinstall)
    if (conflicts.length > 0 || seriousKeys(risks).length > 0) {
      draft.about(skill)
      if (reinstall?.overwritten)
        writeTree(draft, skill, update.current, reinstall.overwritten, `${skill.id}/`)
      const proposed = reinstall && storeManifest(ctx, upstream.theirs)
      draft.put('sm_updates', {
        skill_uid: skill.uid,
        base: storeManifest(ctx, upstream.base),
        origin: JSON.stringify({ ...upstream.origin, proposed }),
      })
      setUpdateState(draft, skill, conflicts.length > 0 ? 'conflict' : 'available')
      const files = conflicts.map(({ path }) => path).join(', ')
      draft.failures.push(
        message(files ? 'error.updateConflict' : 'error.updateRisky', { skill: skill.id, files }),
      )
      continue
    }
    const packages = newPackages(skill, upstream.copy)
    if (changes.length === 0 && !packages && !reinstall && isRecorded(ctx, skill, update, upstream.origin))
      continue
    takeUpdate(draft, update, { ...upstream.origin, ...(packages && { packages }) }, upstream.copy)
    draft.about(skill)
    if (changes.length > 0 || packages || reinstall) updated.push(skill)
    const serious = packages ? replacePackages(draft, skill, upstream.copy) : []
    if (serious.length === 0) continue
    holdFor(draft, skill, [...parseList(skill.held_for), ...serious])
    draft.notice('notice.held', { skill: skill.id })
    held.push(skill)
  }
  if (held.length > 0) withdrawSkills(draft, held)
  const unchecked = skillsAmong(ctx, survey.uids)
    .filter(({ kind, origin, missing }) => kind === 'library' && !origin && !missing)
    .filter(({ uid }) => !reinstalls.some(({ skill }) => skill.uid === uid))
    .map(({ id }) => id)
  if (unchecked.length > 0)
    draft.notice('notice.withoutSource', { count: unchecked.length, skills: shortList(unchecked, 5) })
  for (const { source, path, name } of survey.newSiblings)
    draft.notice('notice.newSibling', { source, path, name })
  // Left out of an update that changes nothing else, so that it is not an operation of its own.
  if (!draft.isEmpty) for (const row of survey.sources) draft.put('sm_sources', row)
  draft.summary = updated.length > 0 ? summaryOf('op.update', updated) : message('op.checkSources')
  return reinstalls.filter(({ skill }) => !isHeld(skill) && !held.some(({ uid }) => uid === skill.uid))
}

/** True if the stored facts about the source are still right, so that nothing needs to be written. */
function isRecorded(ctx: Context, skill: SkillRow, { base, theirs }: Update, now: StoredOrigin): boolean {
  const was = originOf(skill)
  const waits = ctx.db.get('SELECT 1 FROM sm_updates WHERE skill_uid = ?', skill.uid) !== undefined
  const isFlagged = skill.update_state !== null && skill.update_state !== 'current'
  return (
    !waits &&
    !isFlagged &&
    was?.base !== null &&
    was?.path === now.path &&
    JSON.stringify(was.seen) === JSON.stringify(now.seen) &&
    isSameTree(base, theirs)
  )
}
