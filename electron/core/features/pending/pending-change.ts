import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import type { Message } from '#shared/messages.ts'
import type { Incoming, ReviewItem } from '#shared/model/app.ts'
import type { Settlement } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { type SkillRow } from '#core/foundation/db/rows.ts'
import { changedEntries, diffOfEntries } from '#core/foundation/trees/diff.ts'
import type { ManifestEntry } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import { assertManaged, assertPresent } from '#core/kernel/skills/skills.ts'
import { dismissRisks } from '#core/kernel/records/skill-rows.ts'

export type Settlements = Record<string, Settlement>

/** What a person chooses on accepting: how to settle conflicts, or which part of a proposal to take. */
export type Choice = Pick<ParsedInput<'proposals.approve'>, 'hunks' | 'text' | 'base'> & {
  settlements?: Settlements
}

/** A change that waits in Review. Making one is cheap: nothing is merged until it is shown or accepted. */
export interface PendingChange {
  key: string
  /** The skill that it changes, if that is here already. */
  skill: SkillRow | undefined
  show: () => ReviewItem
  accept: (draft: Draft, choice: Choice) => void | Promise<void>
  reject: (draft: Draft) => void
}

/** Finds the change again after reading its skill, which may have been edited outside. */
async function findFresh(draft: Draft, find: () => PendingChange | undefined): Promise<PendingChange> {
  let change = find()
  if (change?.skill) {
    draft.about(assertPresent(await refreshSkill(draft.ctx, assertManaged(change.skill))))
    change = find()
  }
  if (!change) throw new Refusal('error.noLongerWaits')
  return change
}

export const planAccept = async (draft: Draft, find: () => PendingChange | undefined, choice: Choice) =>
  (await findFresh(draft, find)).accept(draft, choice)

export const planReject = async (draft: Draft, find: () => PendingChange | undefined) =>
  (await findFresh(draft, find)).reject(draft)

/** The change from a base tree to a proposed tree, merged into the skill's files as they are now. */
export interface TreeMerge extends Pick<Incoming, 'conflicts' | 'risks'> {
  current: ManifestEntry[]
  merged: ManifestEntry[]
  write: (draft: Draft) => void | Promise<void>
}

export const NO_FILES = { current: [], merged: [], conflicts: [], risks: [] }

/** What a source or a remote supplies for a change of whole files. */
interface IncomingParts extends Pick<PendingChange, 'skill' | 'reject'> {
  item: Pick<Incoming, 'key' | 'skill' | 'via' | 'from'> &
    Partial<Pick<Incoming, 'deletes' | 'author' | 'reason'>>
  summary?: Message
  merge: (settlements: Settlements) => TreeMerge
}

export function incomingChange(
  ctx: Context,
  { skill, item, summary, merge, reject }: IncomingParts,
): PendingChange {
  return {
    key: item.key,
    skill,
    reject,
    show() {
      const { current, merged, conflicts, risks } = merge({})
      const diffs = changedEntries(current, merged).map((change) => diffOfEntries(ctx.snapshots, change))
      return { kind: 'incoming', author: null, reason: null, ...item, diffs, conflicts, risks }
    },
    async accept(draft, { settlements = {} }) {
      const { conflicts, risks, write } = merge(settlements)
      const files = conflicts.map(({ path }) => path).join(', ')
      if (files) throw new Refusal('error.unsettled', { skill: item.skill, files })
      if (summary) draft.summary = summary
      await write(draft)
      if (skill) dismissRisks(draft, skill, risks)
    },
  }
}
