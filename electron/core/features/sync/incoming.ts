import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { JsonList, SkillRow } from '#core/foundation/db/rows.ts'
import { idAllocator } from '#core/foundation/skill-text/names.ts'
import { changedEntries } from '#core/foundation/trees/diff.ts'
import { withPathsOf } from '#core/foundation/trees/merge.ts'
import type { Tree } from '#core/foundation/trees/tree.ts'
import { loadManifest, storeManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { allSkills, protectionOf, skillByUid } from '#core/kernel/skills/skills.ts'
import { lookAtRisks } from '#core/services/risks/look.ts'
import { risksIn } from '#core/services/risks/scan.ts'
import { planRemove } from '#core/features/library/trash.ts'
import { snapshotText, withCardList } from '#core/features/merging/card-list.ts'
import { acceptTree, changesEntry, currentTree } from '#core/features/merging/write-tree.ts'
import {
  NO_FILES,
  type PendingChange,
  type Resolution,
  type Settlements,
  type Trees,
} from '#core/features/pending/pending-change.ts'
import { planDeletePreset } from '#core/features/targets/presets.ts'
import { addArrival, askAboutArrivals } from './arrival.ts'
import { Exchange } from './exchange.ts'
import { declaredName } from './format.ts'
import { arrivalFingerprint, hasLocalEdits, removalFingerprint } from './one-sided.ts'
import { newNameOf, renameFingerprint, takeName } from './renames.ts'
import {
  baseOf,
  neverSynced,
  readConnection,
  waitingOf,
  type SyncedPreset,
  type SyncedSkill,
  type Waiting,
} from './state.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'

const NO_CREDIT = { author: null, reason: null }

/** A skill that is new here. */
function arrival(ctx: Context, row: SyncedSkill, waiting: Waiting, files: Tree): Resolution {
  const risks = risksIn(ctx.snapshots, files)
  const write = async (draft: Draft): Promise<void> => {
    const id = waiting.id ?? row.name
    const meta = waiting.meta ?? { name: row.name, tags: [] }
    const { look } = addArrival(
      draft,
      row,
      { ...waiting, id, files, meta, risks },
      idAllocator(ctx, allSkills(ctx)),
    )
    await askAboutArrivals(draft, row.remote, [look])
  }
  return { ...NO_FILES, merged: files, risks, write }
}

/** A skill that the remote has deleted. If it was edited here, that is one conflict, filed under SKILL.md. */
function removal(ctx: Context, row: SyncedSkill, skill: SkillRow, settlements: Settlements): Resolution {
  const current = currentTree(ctx, skill)
  const settlement = settlements[skill.entry_file]
  const write = async (draft: Draft): Promise<void> => {
    // Without its row, a skill that is kept is new to the remote, and the next sync offers it again.
    draft.delete('sm_synced_skills', row)
    if (!settlement || ('take' in settlement && settlement.take === 'theirs'))
      await planRemove(draft, { ids: [skill.id] })
  }
  const merge = { ...NO_FILES, current, write }
  if (settlement || !hasLocalEdits(ctx, row, skill)) return merge
  const mine = snapshotText(ctx.snapshots, entryFileIn(current))
  return {
    ...merge,
    conflicts: [{ path: skill.entry_file, mine, theirs: null, merged: null, removedBy: 'theirs' }],
  }
}

/** A skill that both sides have. */
function edits(row: SyncedSkill, waiting: Waiting, skill: SkillRow, exchange: Exchange): Resolution {
  const { current, mine, theirs, isWanted, conflicts, risks, removals } = exchange
  const [base, merged] = [exchange.base ?? [], exchange.accepted]
  const write = async (draft: Draft): Promise<void> => {
    // Reverting an outside edit afterwards would take the accepted change with it, and push the loss.
    if (protectionOf(skill) === 'changed' && changesEntry(changedEntries(base, theirs), theirs))
      throw new Refusal('error.syncReviewFirst', { skill: skill.id })
    if (acceptTree(draft, skill, current, withCardList(draft.ctx.snapshots, merged, current)).length > 0) {
      draft.consent('consent.syncAccept', { skill: skill.id })
      if (removals.length > 0)
        draft.consent('consent.syncRemoveFiles', { skill: skill.id, files: removals.join(', ') })
    }
    if (waiting.credit) draft.credits.set(skill.uid, waiting.credit)
    if (risks.length > 0) draft.looks.push(lookAtRisks(skill, risks))
    draft.put('sm_synced_skills', {
      ...row,
      base: storeManifest(draft.ctx, withPathsOf(base, theirs, isWanted)),
      revision: waiting.revision,
      place: waiting.place ?? null,
      waiting: null,
      declined: exchange.fingerprintsOf(exchange.declined),
    })
    const name = newNameOf(draft.ctx, skill, waiting.meta, merged)
    if (name) await takeName(draft, row.remote, skill, name)
  }
  return { current: mine, merged, conflicts, risks, write }
}

function syncedChange(ctx: Context, row: SyncedSkill, waiting: Waiting): PendingChange {
  const skill = skillByUid(ctx, row.skill_uid ?? '')
  const [key, name] = [`sync:${row.name}`, skill?.id ?? waiting.id ?? row.name]
  const credit = waiting.credit ?? NO_CREDIT
  const deletion = !waiting.theirs && ({ deletes: 'skill' } as const)
  const proposed = (): Tree => (waiting.theirs ? loadManifest(ctx, waiting.theirs) : [])
  const trees = (): Trees => ({ base: baseOf(ctx, row), proposed: proposed() })
  const renames = (): string | undefined => {
    const offered = skill && newNameOf(ctx, skill, waiting.meta, proposed())
    // If only this side has renamed it, the remote's name is the old one.
    const isNew = offered === skill?.name || offered !== declaredName(ctx, baseOf(ctx, row) ?? [])
    return isNew ? offered : undefined
  }
  return {
    key,
    skill,
    trees,
    origin: () => ({
      kind: 'incoming',
      key,
      skill: name,
      via: 'sync',
      from: row.remote,
      ...credit,
      ...deletion,
      renames: renames(),
    }),
    summary: message('op.acceptSynced', { skill: name }),
    resolve(given, { settlements = {} }) {
      if (!skill) return arrival(ctx, row, waiting, given.proposed)
      if (deletion) return removal(ctx, row, skill, settlements)
      return edits(row, waiting, skill, new Exchange(ctx, skill, given, row.declined, settlements))
    },
    // Both sides keep what they have.
    reject(draft) {
      draft.summary = message('op.rejectSynced', { skill: name })
      const decline = (from: SyncedSkill, declined: JsonList): void =>
        draft.put('sm_synced_skills', { ...from, waiting: null, declined })
      if (skill && deletion) decline(row, JSON.stringify([removalFingerprint(skill)]))
      else if (skill && row.base) {
        const exchange = new Exchange(ctx, skill, trees(), row.declined)
        const refused = newNameOf(ctx, skill, waiting.meta, exchange.mine)
        const paths = [...exchange.declined, ...exchange.open]
        decline(row, exchange.fingerprintsOf(paths, refused ? [renameFingerprint(refused)] : []))
      } else decline(neverSynced(row.remote, row.name), JSON.stringify([arrivalFingerprint(proposed())]))
    },
  }
}

const WAITING = `SELECT sm_synced_skills.* FROM sm_synced_skills LEFT JOIN sm_skills ON uid = skill_uid
  WHERE remote = ? AND waiting IS NOT NULL AND coalesce(NOT missing, waiting ->> 'theirs' IS NOT NULL)
  ORDER BY sm_synced_skills.name`

export const syncedChanges = (ctx: Context): PendingChange[] =>
  ctx.db.all<SyncedSkill>(WAITING, readConnection(ctx)?.remote ?? '').flatMap((row) => {
    const waiting = waitingOf(row)
    return waiting ? syncedChange(ctx, row, waiting) : []
  })

const DELETED_PRESETS = `SELECT synced.*, own.name AS preset
  FROM sm_synced_presets AS synced JOIN sm_presets AS own ON uid = preset_uid
  WHERE remote = ? AND deletion = 'waits' ORDER BY preset`

function deletedPreset({ preset, ...row }: SyncedPreset & { preset: string }): PendingChange {
  // No skill's name has a slash, so this cannot be a skill's key.
  const key = `sync:presets/${row.name}`
  const write = async (draft: Draft): Promise<void> => {
    draft.consent('consent.syncRemovePreset', { preset })
    await planDeletePreset(draft, { name: preset })
    draft.delete('sm_synced_presets', row)
  }
  const origin = { key, skill: preset, via: 'sync', from: row.remote, deletes: 'preset' } as const
  return {
    key,
    skill: undefined,
    trees: () => ({ base: [], proposed: [] }),
    origin: () => ({ kind: 'incoming', ...origin, ...NO_CREDIT }),
    resolve: () => ({ ...NO_FILES, write }),
    reject(draft) {
      draft.summary = message('op.rejectSynced', { skill: preset })
      draft.update('sm_synced_presets', row, { deletion: 'rejected' })
    },
  }
}

export const deletedPresets = (ctx: Context): PendingChange[] =>
  ctx.db
    .all<SyncedPreset & { preset: string }>(DELETED_PRESETS, readConnection(ctx)?.remote ?? '')
    .map(deletedPreset)
