// A change that waits in Review is a base tree, a proposed tree and an origin, whether it is a proposal, an update or
// something that arrived by sync.
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { hunksOf } from '#shared/hunks.ts'
import type { Message } from '#shared/messages.ts'
import type { Incoming, ProposalItem, ReviewItem } from '#shared/model/app.ts'
import type { Risk, Settlement } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { changedEntries, diffOfEntries, isSameTree } from '#core/foundation/trees/diff.ts'
import type { Tree } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import { dismissRisks } from '#core/kernel/records/skill-rows.ts'
import { assertManaged, assertPresent } from '#core/kernel/skills/skills.ts'
import { mergeWithCards, snapshotText } from '#core/features/merging/card-list.ts'

export type Settlements = Record<string, Settlement>

/** What a person chooses on accepting: how to settle conflicts, or which part of a proposal to take. */
export type Choice = Pick<ParsedInput<'proposals.approve'>, 'hunks' | 'text' | 'base'> & {
  settlements?: Settlements
}

export interface Trees {
  /** `null` if the two sides have no version in common. */
  base: Tree | null
  proposed: Tree
}

/** A change, carried over onto the skill's files as they are now. */
export interface Merge extends Pick<Incoming, 'conflicts' | 'risks'> {
  current: Tree
  merged: Tree
}

type Origin =
  | Omit<Incoming, 'diffs' | 'conflicts' | 'risks'>
  | Omit<ProposalItem, 'diff' | 'hunks' | 'stale' | 'rebased'>

export interface Resolution extends Merge {
  /** Called only if there is no conflict. */
  write: (draft: Draft) => void | Promise<void>
}

/** Nothing is read or merged until the change is shown or accepted, so counting changes is cheap. */
export interface PendingChange {
  key: string
  /** The skill that it changes, if that is here already. */
  skill: SkillRow | undefined
  trees: () => Trees
  origin: () => Origin
  /** Names the operation that accepts it, unless `write` does. */
  summary?: Message
  resolve: (trees: Trees, choice: Choice) => Resolution
  reject: (draft: Draft) => void
}

export const NO_FILES: Merge = { current: [], merged: [], conflicts: [], risks: [] }

const HUNK_KEY_LENGTH = 6

export function carryOnto(ctx: Context, current: Tree, trees: Trees, settlements?: Settlements): Merge {
  const sides = { base: trees.base ?? [], mine: current, theirs: trees.proposed }
  return { current, risks: [], ...mergeWithCards(ctx.snapshots, sides, settlements) }
}

/** The risks that a change brings, without those that the skill already has or the user has dismissed. */
export function newRisks(skill: SkillRow, present: Risk[], arriving: Risk[]): Risk[] {
  const known = new Set([...parseList(skill.dismissed_risks), ...present.map(({ key }) => key)])
  return arriving.filter(({ key }) => !known.has(key))
}

/** A change to one file, in parts that can be accepted singly. If it conflicts, it is shown as it was proposed. */
export function asHunks(ctx: Context, { base, proposed }: Trees, { current, merged, conflicts }: Merge) {
  const stale = conflicts.length > 0
  const [before = '', after = ''] = (stale ? [base, proposed] : [current, merged]).map(
    (tree) => snapshotText(ctx.snapshots, tree?.[0]) ?? '',
  )
  const shown = hashOf(`${before}\0${after}`)
  const hunks = hunksOf(before, after).map((hunk) => ({
    ...hunk,
    key: hashOf(`${shown} ${hunk.start}`).slice(0, HUNK_KEY_LENGTH),
  }))
  return { before, after, hunks, stale, rebased: !stale && !isSameTree(base ?? [], current) }
}

export function showChange(ctx: Context, change: PendingChange): ReviewItem {
  const [origin, trees] = [change.origin(), change.trees()]
  const merge = change.resolve(trees, {})
  if (origin.kind === 'proposal') {
    const { before, after, ...parts } = asHunks(ctx, trees, merge)
    const path = change.skill?.entry_file ?? ''
    return { ...origin, ...parts, diff: { path, status: 'changed', before, after } }
  }
  const diffs = changedEntries(merge.current, merge.merged).map((each) => diffOfEntries(ctx.snapshots, each))
  return { ...origin, diffs, conflicts: merge.conflicts, risks: merge.risks }
}

type Finder = () => PendingChange | undefined

/** Finds the change again after reading its skill, which may have been edited outside. */
async function findFresh(draft: Draft, find: Finder): Promise<PendingChange> {
  let change = find()
  if (change?.skill) {
    draft.about(assertPresent(await refreshSkill(draft.ctx, assertManaged(change.skill))))
    change = find()
  }
  if (!change) throw new Refusal('error.noLongerWaits')
  return change
}

export function assertSettled(change: PendingChange, { conflicts }: Merge): void {
  if (conflicts.length === 0) return
  const origin = change.origin()
  const files = conflicts.map(({ path }) => path).join(', ')
  throw origin.kind === 'proposal'
    ? new Refusal('error.staleProposal', { skill: origin.skill, proposal: origin.proposal })
    : new Refusal('error.unsettled', { skill: origin.skill, files })
}

export async function planAccept(draft: Draft, find: Finder, choice: Choice): Promise<void> {
  const change = await findFresh(draft, find)
  const resolution = change.resolve(change.trees(), choice)
  assertSettled(change, resolution)
  if (change.summary) draft.summary = change.summary
  await resolution.write(draft)
  if (change.skill && resolution.risks.length > 0) dismissRisks(draft, change.skill, resolution.risks)
}

export const planReject = async (draft: Draft, find: Finder) => (await findFresh(draft, find)).reject(draft)
