import { mkdirSync } from 'node:fs'
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { writeMeta } from '#core/foundation/db/database.ts'
import { remoteUrlOf } from '#core/foundation/git/remote.ts'
import { gitCauseOf } from '#core/foundation/git/run-git.ts'
import { secretLabelTest } from '#core/foundation/secrets/labels.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { allSkills } from '#core/kernel/skills/skills.ts'
import { agentsGetNewSkills } from '#core/features/connections/reached.ts'
import { repositoryKey } from '#core/kernel/skills/origin.ts'
import { RemoteHistory } from './credits.ts'
import { chooseFollowing } from './following.ts'
import { markerFile, readRemote } from './format.ts'
import { unlessIdle } from './idle.ts'
import { SyncMemory } from './memory.ts'
import { PresetSync } from './presets.ts'
import { expectPush, recordPush } from './receipts.ts'
import { fetchTip, openCloneLock, pushCommit, writeCommits, type Tip } from './remote.ts'
import type { Outcome, Round } from './round.ts'
import { addedPresets, chooseShare, isWider, listedIn, Sharing } from './sharing.ts'
import { SkillSync } from './skills.ts'
import { CONNECTION, readConnection } from './state.ts'
import { LAST_SYNC } from './status.ts'

type Input = ParsedInput<'sync.run'> & {
  /** Ids of the skills whose first push a person agreed to in an earlier round. */
  agreed?: string[]
}

const MAX_ROUNDS = 5

/** True for `--yes`, which agrees to a plan that nobody has seen. */
const isUnseen = ({ dryRun, confirm, expectedPlan }: Input): boolean =>
  !dryRun && !!confirm && expectedPlan === undefined

/** Whether the remote's new skills are part of this plan. Otherwise they wait in Review. */
function mayAddNewSkills({ draft, isJoining }: Round, input: Input, sharesMore: boolean): boolean {
  // A plan that nobody has seen must not hand a teammate's later skills to an agent.
  if (isUnseen(input)) return isJoining || !agentsGetNewSkills(draft.ctx)
  return !!input.dryRun || !!input.confirm || sharesMore || draft.consents.length > 0
}

async function planRound(
  draft: Draft,
  url: string,
  input: Input,
  fetched: Pick<Round, 'revision' | 'library' | 'history' | 'memory'>,
): Promise<Round> {
  const { ctx } = draft
  const remote = repositoryKey(url)
  const connection = readConnection(ctx)
  const isJoining = connection?.remote !== remote
  const before = isJoining ? null : connection.share
  const { share, named: presets } = chooseShare(draft, { ...fetched, remote }, input.share, before)
  draft.summary = message('op.sync', { url: withoutCredentials(url) })
  for (const path of fetched.library.unusable) draft.notice('notice.syncUnusable', { path })

  // A script may name the same presets at every sync. That must not agree to what teammates have added to them.
  const agreed = isUnseen(input) ? addedPresets(share, before) : [...presets.keys()]
  const round: Round = {
    ...fetched,
    draft,
    remote,
    isJoining,
    sharing: new Sharing(ctx, remote, share, agreed),
    following: chooseFollowing(
      draft,
      { ...fetched, remote },
      input.follow,
      isJoining ? null : connection.follow,
    ),
    isSecretLabel: secretLabelTest(ctx, () => allSkills(ctx).filter(({ kind }) => isManaged(kind))),
    released: new Map(),
    commits: [],
    advances: [],
    firstPushed: [],
  }
  const skills = new SkillSync(round)
  await skills.plan()
  const named = { url: withoutCredentials(url), skills: round.firstPushed.join(', ') }
  if (!input.share && round.isJoining) draft.notice('notice.syncReceivesOnly', { url: named.url })
  const { sharing } = round
  const sharesMore = isWider(share, before) || sharing.isWidened
  if (!sharesMore && round.firstPushed.some((id) => !input.agreed?.includes(id)))
    draft.consent('consent.syncPush', named)
  await skills.planNewcomers(mayAddNewSkills(round, input, sharesMore))
  const presetSync = new PresetSync(round, skills.names, presets)
  presetSync.plan()

  // What a teammate has just listed is shared only if it is new here, or its preset is shared for the first time.
  const added = addedPresets(share, before)
  const gained = [...skills.arrived, ...listedIn(presetSync.presets.filter(({ uid }) => added.includes(uid)))]
  const offered = skills.waiting.filter((name) => presetSync.listedThere.has(name))
  const choices = sharing.choicesAfter(presetSync.presets, gained, offered)
  if (share && sharesMore) {
    const shared = new Set(choices.shared)
    const ids = [...skills.names].flatMap(([uid, name]) =>
      sharing.covers(uid) || shared.has(uid) ? name : [],
    )
    const what =
      'all' in share
        ? message('sync.wholeLibrary')
        : message('sync.presets', { presets: [...presets.values()].join(', ') })
    draft.consent('consent.syncShare', { ...named, what, skills: ids.join(', ') || '-' })
  }
  // The choices wait for a sync that has something to do, so that an idle one is no operation.
  const isIdle = !sharesMore && draft.rows.length + round.commits.length === 0
  const stored = share && JSON.stringify('uids' in share && !isIdle ? { ...share, choices } : share)

  // The push count changes a row, so a sync that only sends is still an operation with a plan and a line in the log.
  const pushes = (connection?.pushes ?? 0) + (round.commits.length > 0 ? 1 : 0)
  draft.put('sm_sync', { ...CONNECTION, url, share: stored, follow: round.following.stored, pushes })
  return round
}

/** Fetches, merges under the lock, then pushes. */
async function runRound(
  ctx: Context,
  memory: SyncMemory,
  url: string,
  tip: Tip,
  input: Input,
): Promise<Outcome> {
  const [library, history] = [
    await readRemote(ctx, url, tip, memory),
    await RemoteHistory.read(ctx, tip, memory),
  ]
  await recordPush(ctx, (commit) => history.has(commit))
  let round: Round | undefined
  const result = await runOperation(ctx, input, async (draft) => {
    round = await planRound(draft, url, input, { revision: tip.commit, library, history, memory })
  })
  memory.save()
  if (result.status !== 'applied' || !round?.commits.length) return { result }

  const opening = library.marked
    ? []
    : [{ author: null, message: 'Start a Skills Manager library', files: [markerFile()] }]
  const commit = await writeCommits(ctx, tip, [...opening, ...round.commits])
  expectPush(ctx, { commit, advances: round.advances })
  try {
    await pushCommit(ctx, url, tip, commit)
  } catch (error) {
    const cause = gitCauseOf(error)
    if (cause === undefined) throw error
    return { result, refused: { cause }, agreed: round.firstPushed }
  }
  await recordPush(ctx, (each) => each === commit)
  return { result }
}

/** Combines the results of a sync that was repeated because someone else pushed first. Only the last round's failures count. */
function joined(first: ChangeResult, next: ChangeResult): ChangeResult {
  const both = <Item>(a: Item[], b: Item[]): Item[] => [
    ...new Map([...a, ...b].map((item) => [JSON.stringify(item), item])).values(),
  ]
  const [a, b] = [first.plan, next.plan]
  const plan = {
    ...a,
    failures: b.failures,
    changes: both(a.changes, b.changes),
    diffs: both(a.diffs, b.diffs),
    notices: both(a.notices, b.notices),
    skills: both(a.skills, b.skills),
  }
  return { status: 'applied', plan, operation: next.operation ?? first.operation }
}

async function syncWith(ctx: Context, url: string, input: Input): Promise<ChangeResult> {
  let tip = await fetchTip(ctx, url)
  const memory = new SyncMemory(ctx)
  const first = () => runRound(ctx, memory, url, tip, input)
  let { result, refused, agreed } = await (input.share || input.follow
    ? first()
    : unlessIdle(ctx, memory, url, tip, input, first))
  for (let round = 1; refused && round < MAX_ROUNDS; round++) {
    const tried = tip
    tip = await fetchTip(ctx, url).catch(() => tried)
    if (tip.commit === tried.commit) break
    // Nobody has seen what the other push brought, so the earlier consent does not cover it.
    const next = await runRound(ctx, new SyncMemory(ctx), url, tip, { reason: input.reason, agreed })
    if (next.result.status === 'needs-consent') break
    result = joined(result, next.result)
    refused = next.refused
  }
  if (refused)
    result.plan.failures.push(message('error.syncPushFailed', { url: withoutCredentials(url), ...refused }))
  else if (!input.dryRun && result.status !== 'needs-consent') writeMeta(ctx.db, LAST_SYNC, String(ctx.now()))
  return result
}

export async function runSync(ctx: Context, input: Input): Promise<ChangeResult> {
  const typed = input.remote ?? readConnection(ctx)?.url
  if (!typed) throw new Refusal('error.syncNoRemote')
  const url = await remoteUrlOf(ctx, typed)
  mkdirSync(ctx.paths.sync, { recursive: true })
  const lock = openCloneLock(ctx)
  try {
    return await lock.hold(ctx.job, () => syncWith(ctx, url, input))
  } finally {
    lock.close()
  }
}

export function planStopSync(draft: Draft): void {
  draft.summary = message('op.stopSync')
  draft.delete('sm_sync', CONNECTION)
}
