import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Incoming } from '#shared/model/app.ts'
import type { FileConflict } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type JsonList, type SkillRow } from '#core/foundation/db/rows.ts'
import { idAllocator } from '#core/foundation/skill-text/names.ts'
import { changedEntries, diffOfEntries } from '#core/foundation/trees/diff.ts'
import type { ManifestEntry } from '#core/foundation/trees/tree.ts'
import { loadManifest, storeManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import { allSkills, assertPresent, protectionOf, skillByUid } from '#core/kernel/skills/skills.ts'
import { lookAtRisks, showArrivals } from '#core/services/risks/look.ts'
import { risksIn } from '#core/services/risks/scan.ts'
import { planRemove } from '#core/features/library/trash.ts'
import { textOf, withCardList } from '#core/features/merging/card-list.ts'
import { assertNoConflicts } from '#core/foundation/trees/merge.ts'
import { acceptTree, changesEntry, currentTree, entryFileIn } from '#core/features/merging/write-tree.ts'
import { addArrival } from './arrival.ts'
import { acceptPresetDeletion, deletedPresets, isPresetKey, rejectPresetDeletion } from './deleted-presets.ts'
import { Exchange, taking } from './exchange.ts'
import { arrivalStamp, hasLocalEdits, removalStamp } from './one-sided.ts'
import { neverSynced, readConnection, waitingOf, type SyncedSkill, type Waiting } from './state.ts'

type Settlements = ParsedInput<'incoming.accept'>['settlements']

/** Either side may be absent: a skill that is new here, or one that the remote has deleted. */
interface Item {
  row: SyncedSkill
  waiting: Waiting
  skill: SkillRow | undefined
  theirs: ManifestEntry[] | undefined
}

const KEY_PREFIX = 'sync:'

const waitingRows = (ctx: Context): SyncedSkill[] =>
  ctx.db.all(
    `SELECT sm_synced_skills.* FROM sm_synced_skills LEFT JOIN sm_skills ON uid = skill_uid
     WHERE remote = ? AND waiting IS NOT NULL AND coalesce(NOT missing, waiting ->> 'theirs' IS NOT NULL)
     ORDER BY sm_synced_skills.name`,
    readConnection(ctx)?.remote ?? '',
  )

export const countSynced = (ctx: Context): number => waitingRows(ctx).length + deletedPresets(ctx).length

function itemOf(ctx: Context, row: SyncedSkill): Item {
  const waiting = waitingOf(row)
  if (!waiting) throw new Refusal('error.noLongerWaits')
  return {
    row,
    waiting,
    skill: skillByUid(ctx, row.skill_uid ?? ''),
    theirs: waiting.theirs ? loadManifest(ctx, waiting.theirs) : undefined,
  }
}

/** A deletion against edits made here is one conflict, filed under SKILL.md. */
function removalConflicts(ctx: Context, row: SyncedSkill, skill: SkillRow): FileConflict[] {
  if (!hasLocalEdits(ctx, row, skill)) return []
  const mine = textOf(ctx.snapshots, entryFileIn(currentTree(ctx, skill)))
  return [{ path: skill.entry_file, mine, theirs: null, merged: null, removedBy: 'theirs' }]
}

/** Merged afresh each time, because the skill may have been edited while the change waited. */
function contentOf(
  ctx: Context,
  { row, skill, theirs }: Item,
): Pick<Incoming, 'diffs' | 'conflicts' | 'risks'> {
  const diffs = (from: ManifestEntry[], to: ManifestEntry[]): Incoming['diffs'] =>
    changedEntries(from, to).map((change) => diffOfEntries(ctx.snapshots, change))
  if (!skill)
    return { diffs: diffs([], theirs ?? []), conflicts: [], risks: risksIn(ctx.snapshots, theirs ?? []) }
  if (!theirs)
    return {
      diffs: diffs(currentTree(ctx, skill), []),
      conflicts: removalConflicts(ctx, row, skill),
      risks: [],
    }
  const { mine, merged, isWanted, conflicts, risks } = new Exchange(ctx, skill, row, theirs)
  return { diffs: diffs(mine, taking(mine, merged, isWanted)), conflicts, risks }
}

export function listSynced(ctx: Context): Incoming[] {
  return waitingRows(ctx).map((row) => {
    const item = itemOf(ctx, row)
    const { author = null, reason = null } = item.waiting.credit ?? {}
    return {
      kind: 'incoming',
      via: 'sync',
      ...(!item.theirs && { deletes: 'skill' }),
      key: KEY_PREFIX + row.name,
      skill: item.skill?.id ?? row.name,
      from: row.remote,
      author,
      reason,
      ...contentOf(ctx, item),
    }
  })
}

async function requireItem(draft: Draft, key: string): Promise<Item> {
  const row = waitingRows(draft.ctx).find(({ name }) => KEY_PREFIX + name === key)
  if (!row) throw new Refusal('error.noLongerWaits')
  const item = itemOf(draft.ctx, row)
  if (item.skill) draft.about(item.skill)
  return { ...item, skill: item.skill && assertPresent(await refreshSkill(draft.ctx, item.skill)) }
}

async function acceptArrival(draft: Draft, { row, waiting, theirs: files = [] }: Item): Promise<void> {
  const { ctx } = draft
  const id = idAllocator(ctx, allSkills(ctx))(row.name)
  const added = addArrival(draft, row, {
    ...waiting,
    id,
    files,
    meta: waiting.meta ?? { name: row.name, tags: [] },
    risks: risksIn(ctx.snapshots, files),
  })
  draft.put('sm_synced_skills', added.row)
  await showArrivals(draft, [added.look])
  draft.consent('consent.syncReceive', { url: row.remote, skills: id })
}

async function acceptRemoval(
  draft: Draft,
  row: SyncedSkill,
  skill: SkillRow,
  settlements: Settlements,
): Promise<void> {
  const settlement = settlements[skill.entry_file]
  if (!settlement) assertNoConflicts(skill, removalConflicts(draft.ctx, row, skill))
  // Without its row, a skill that is kept is new to the remote, and the next sync offers it again.
  draft.delete('sm_synced_skills', row)
  if (!settlement || ('take' in settlement && settlement.take === 'theirs'))
    await planRemove(draft, { ids: [skill.id] })
}

function acceptEdits(
  draft: Draft,
  { row, waiting, theirs = [] }: Item,
  skill: SkillRow,
  settlements: Settlements,
): void {
  const { ctx } = draft
  const exchange = new Exchange(ctx, skill, row, theirs, settlements)
  const { current, mine, merged, isWanted, risks } = exchange
  assertNoConflicts(skill, exchange.conflicts)
  const wanted = withCardList(ctx.snapshots, taking(mine, merged, isWanted), current)
  // Reverting that edit afterwards would take the accepted change with it, and push the loss.
  if (
    protectionOf(skill) === 'changed' &&
    changesEntry(changedEntries(exchange.base ?? [], exchange.theirs), exchange.theirs)
  ) {
    throw new Refusal('error.syncReviewFirst', { skill: skill.id })
  }
  if (acceptTree(draft, skill, current, wanted).length > 0) {
    draft.consent('consent.syncAccept', { skill: skill.id })
    if (exchange.removals.length > 0)
      draft.consent('consent.syncRemoveFiles', { skill: skill.id, files: exchange.removals.join(', ') })
  }
  if (waiting.credit) draft.credits.set(skill.uid, waiting.credit)
  if (risks.length > 0) {
    draft.looks.push(lookAtRisks(skill, risks))
    draft.update('sm_skills', skill, {
      dismissed_risks: JSON.stringify([...parseList(skill.dismissed_risks), ...risks.map(({ key }) => key)]),
    })
  }
  const base = storeManifest(ctx, taking(exchange.base ?? [], exchange.theirs, isWanted))
  const declined = exchange.stampsOf(exchange.declined)
  draft.put('sm_synced_skills', { ...row, base, revision: waiting.revision, waiting: null, declined })
}

export async function planAcceptSynced(
  draft: Draft,
  { key, settlements }: Pick<ParsedInput<'incoming.accept'>, 'key' | 'settlements'>,
): Promise<void> {
  if (isPresetKey(key)) return acceptPresetDeletion(draft, key)
  const item = await requireItem(draft, key)
  const { row, skill, theirs } = item
  draft.summary = message('op.acceptSynced', { skill: skill?.id ?? row.name })
  if (!skill) await acceptArrival(draft, item)
  else if (theirs) acceptEdits(draft, item, skill, settlements)
  else await acceptRemoval(draft, row, skill, settlements)
}

/** Changes nothing on either side: both keep what they have. */
export async function planRejectSynced(draft: Draft, { key }: { key: string }): Promise<void> {
  if (isPresetKey(key)) return rejectPresetDeletion(draft, key)
  const { row, skill, theirs } = await requireItem(draft, key)
  draft.summary = message('op.rejectSynced', { skill: skill?.id ?? row.name })
  const decline = (from: SyncedSkill, declined: JsonList): void =>
    draft.put('sm_synced_skills', { ...from, waiting: null, declined })

  if (skill && !theirs) decline(row, JSON.stringify([removalStamp(skill)]))
  else if (skill && theirs && row.base) {
    const exchange = new Exchange(draft.ctx, skill, row, theirs)
    decline(row, exchange.stampsOf([...exchange.declined, ...exchange.open]))
  } else decline(neverSynced(row.remote, row.name), JSON.stringify([arrivalStamp(theirs ?? [])]))
}
