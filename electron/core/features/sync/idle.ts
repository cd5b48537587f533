// A round that finds nothing to do has read both libraries whole. While nothing that it went by has changed, the next
// gives the same answer. This can only skip work: whatever is pushed or received comes from a whole round.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { ChangeOptions } from '#shared/commands/declare.ts'
import { ignoreFullDisk } from '#shared/errors.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { errorCode, stampOf, targetAt } from '#core/foundation/disk/locate.ts'
import { heldSecrets } from '#core/foundation/secrets/held.ts'
import { surveyFolder } from '#core/foundation/trees/survey.ts'
import { treeStampOf } from '#core/foundation/trees/tree.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { agentsGetNewSkills } from '#core/features/connections/reached.ts'
import { readJson } from './format.ts'
import type { Tip } from './remote.ts'
import type { Outcome } from './round.ts'
import { Sharing } from './sharing.ts'
import { readConnection, type Connection } from './state.ts'

const FILE = 'idle.json'
/** Some disks keep times to two seconds, so a file that is younger could change again and keep its stamp. */
const SETTLED_MS = 2000

/** Any operation ends the quiet. The rest is what may also change without one. */
const STATE = [
  'SELECT * FROM sm_operations ORDER BY id DESC LIMIT 1',
  `SELECT json_group_array(json_array(uid, id, kind, path, link_name, project, missing, mutable, approved_hash, entry_hash,
     tree_hash, tags, held_for, origin)) FROM sm_skills`,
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
function folderStamps(ctx: Context, { remote, share }: Connection): string[] | undefined {
  const sharing = share && 'all' in share && share.chosen ? undefined : new Sharing(ctx, remote, share)
  const skills = ctx.db.all<Pick<SkillRow, 'uid' | 'path'> & { known: number }>(
    `SELECT uid, path, uid IN (SELECT skill_uid FROM sm_synced_skills) OR link_name IN (SELECT name FROM sm_synced_skills) AS known
     FROM sm_skills WHERE kind IN ('library', 'linked') AND NOT missing`,
  )
  const [stamps, settled] = [[] as string[], ctx.now() - SETTLED_MS]
  try {
    for (const { uid, path, known } of skills) {
      if (!known && sharing && !sharing.covers(uid)) continue
      const { entries, gaps } = surveyFolder(path)
      if (gaps.length > 0 || entries.some(({ stats }) => stats.ctimeMs > settled)) return undefined
      stamps.push(treeStampOf(entries))
    }
  } catch (error) {
    // A whole round says what is wrong with the folder.
    if (errorCode(error) === undefined) throw error
    return undefined
  }
  return stamps
}

function stateOf(ctx: Context, asked: unknown[]): string | undefined {
  const connection = readConnection(ctx)
  const folders = connection && folderStamps(ctx, connection)
  if (!folders) return undefined
  const program = targetAt(join(ctx.programs, 'cli.cjs'))
  const around = [
    ...asked,
    agentsGetNewSkills(ctx),
    ctx.job.isUnattended,
    ctx.paths.home,
    program && stampOf(program),
  ]
  const rows = STATE.map((sql) => ctx.db.all(sql))
  return hashOf(JSON.stringify([around, [...heldSecrets(ctx.env, ctx.keys)], rows, folders]))
}

/** Runs `round`, which must make no new choice of what to share or follow, unless its answer is known. */
export async function unlessIdle(
  ctx: Context,
  url: string,
  tip: Tip,
  { dryRun, confirm, expectedPlan }: ChangeOptions,
  round: () => Promise<Outcome>,
): Promise<Outcome> {
  // Whether new skills would be added depends on these.
  const asked = [url, tip, !!dryRun, !!confirm, !!expectedPlan]
  let state: string | undefined
  // It changes nothing, but catches up with new folders and crashes as every operation does.
  await runOperation(ctx, { dryRun: true }, () => void (state = stateOf(ctx, asked)))
  const last = readJson(ctx.paths.sync, FILE) as { state: string; result: ChangeResult } | undefined
  if (state && last?.state === state) return { result: last.result }

  const outcome = await round()
  const { result } = outcome
  try {
    if (state && result.status === 'unchanged')
      writeFileSync(join(ctx.paths.sync, FILE), JSON.stringify({ state, result }))
  } catch (error) {
    ignoreFullDisk(error)
  }
  return outcome
}
