// While nothing has changed that a round with nothing to do went by, the next gives the same answer. This can only
// skip work: whatever is pushed or received comes from a round.
import type { ChangeOptions } from '#shared/commands/declare.ts'
import type { Message } from '#shared/messages.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { recall, remember } from '#core/foundation/context/remembered.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { heldSecrets } from '#core/foundation/secrets/held.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { agentsGetNewSkills } from '#core/features/connections/reached.ts'
import type { SyncMemory } from './memory.ts'
import type { Tip } from './remote.ts'
import type { Outcome } from './round.ts'
import { Sharing } from './sharing.ts'
import { readConnection, type Connection } from './state.ts'

const NAME = 'sync-idle'

const LATEST_OPERATION = 'SELECT * FROM sm_operations ORDER BY id DESC LIMIT 1'
/** These follow from `STATE` and the files. Any operation may remove another obstacle, such as a link in a rename's way. */
const LASTING = new Set<Message['code']>([
  'notice.syncHeld',
  'notice.syncUnreviewed',
  'notice.syncDeclined',
  'notice.syncUnusable',
  'notice.syncBadName',
  'notice.syncListedByOthers',
  'notice.syncSecret',
  'notice.syncWithheld',
  'notice.syncHomeWithheld',
  'notice.syncLocalFile',
  'notice.syncIgnored',
  'notice.syncNotShared',
  'notice.syncWaits',
  'notice.syncNewWaits',
  'notice.syncUnreleased',
  'notice.syncFollowsReleases',
  'notice.syncProjectSkill',
  'notice.syncSiblingStays',
])

interface Quiet {
  state: string
  /** Set if the next operation ends it. */
  until?: string
  result: ChangeResult
}

const STATE = [
  `SELECT json_group_array(json_array(uid, id, kind, path, link_name, project, missing, mutable, approved_hash, entry_hash,
     tree_hash, siblings, tags, held_for, origin, source_url)) FROM sm_skills`,
  "SELECT * FROM sm_meta WHERE key = 'sync_pending_push'",
  ...[
    'sync',
    'synced_skills',
    'synced_presets',
    'presets',
    'releases',
    'trials',
    'canaries',
    'settled',
    'lost_cards',
  ].map((table) => `SELECT * FROM sm_${table}`),
]

/** Of every file in the skills that a round looks into. `undefined` if stamps cannot vouch for them. */
function folderStamps(ctx: Context, memory: SyncMemory, { remote, share }: Connection): string[] | undefined {
  const sharing = share && 'all' in share && share.chosen ? undefined : new Sharing(ctx, remote, share)
  const stamps = ctx.db
    .all<Pick<SkillRow, 'uid' | 'path'> & { known: number }>(
      `SELECT uid, path, uid IN (SELECT skill_uid FROM sm_synced_skills) OR link_name IN (SELECT name FROM sm_synced_skills) AS known
       FROM sm_skills WHERE kind IN ('library', 'linked') AND NOT missing`,
    )
    .filter(({ uid, known }) => known || !sharing || sharing.covers(uid))
    .map(({ path }) => memory.stampOf(path))
  return stamps.every((stamp) => stamp !== undefined) ? stamps : undefined
}

function stateOf(ctx: Context, memory: SyncMemory, asked: unknown[]): string | undefined {
  const connection = readConnection(ctx)
  const folders = connection && folderStamps(ctx, memory, connection)
  if (!folders) return undefined
  const around = [...asked, agentsGetNewSkills(ctx), ctx.job.isUnattended, ctx.paths.home]
  const rows = STATE.map((sql) => ctx.db.all(sql))
  return hashOf(JSON.stringify([around, [...heldSecrets(ctx.env, ctx.keys)], rows, folders]))
}

/** Runs `round`, which must make no new choice of what to share or follow, unless its answer is known. */
export async function unlessIdle(
  ctx: Context,
  memory: SyncMemory,
  url: string,
  tip: Tip,
  { dryRun, confirm, expectedPlan }: ChangeOptions,
  round: () => Promise<Outcome>,
): Promise<Outcome> {
  // Whether new skills would be added depends on these.
  const asked = [url, tip, !!dryRun, !!confirm, !!expectedPlan]
  let state: string | undefined
  // It changes nothing, but catches up with new folders and crashes as every operation does.
  await runOperation(ctx, { dryRun: true }, () => void (state = stateOf(ctx, memory, asked)))
  const last = recall(ctx, NAME) as Quiet | undefined
  const operation = JSON.stringify(ctx.db.all(LATEST_OPERATION))
  if (state && last?.state === state && (last.until ?? operation) === operation)
    return { result: last.result }

  const outcome = await round()
  const { result } = outcome
  const isLasting = [...result.plan.notices, ...result.plan.failures].every(({ code }) => LASTING.has(code))
  if (state && result.status === 'unchanged')
    remember(ctx, NAME, { state, result, ...(!isLasting && { until: operation }) } satisfies Quiet)
  return outcome
}
