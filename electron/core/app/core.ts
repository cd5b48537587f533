import { userInfo } from 'node:os'
import type { z } from 'zod'
import { commands, type CommandInput, type CommandName, type CommandResult } from '#shared/commands/index.ts'
import type { ParsedInput } from '#shared/commands/index.ts'
import { ignoreFullDisk, Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { ChangeResult, FrontEnd } from '#shared/model/plan.ts'
import { Job, type JobOptions } from '#core/foundation/base/job.ts'
import { observers, type ReadObserver } from '#core/foundation/base/reads.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readMeta } from '#core/foundation/db/database.ts'
import { Lock } from '#core/foundation/db/lock.ts'
import { Snapshots } from '#core/foundation/db/snapshots.ts'
import { Downloads } from '#core/foundation/disk/downloads.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'
import { Embedder } from '#core/foundation/embeddings/embedder.ts'
import { withRememberedFolder } from '#core/foundation/embeddings/remembered-folder.ts'
import { resolvePaths } from '#core/kernel/skills/location.ts'
import { areStandingsOutdated } from '#core/kernel/records/outdated-standings.ts'
import { rescore } from '#core/services/ranking/rescore.ts'
import { noteReachedByAgent } from '#core/features/connections/reached.ts'
import { keepAgentsCurrent } from '#core/features/connections/upkeep.ts'
import { handlers } from './handlers.ts'
import { followMoves, UNFOLLOWED_MOVES } from './homes/relocate.ts'
import { deferralOf, focusOf } from './reach.ts'
import { backUpIfDue } from './storage/backups.ts'
import { openDatabase } from './storage/open.ts'
import { readRecovery } from './storage/recovery-note.ts'
import { withRecovery } from './storage/recovery.ts'

interface CoreOptions {
  env: Environment
  keys?: Environment
  via: FrontEnd
  /** The folder of the built programs, which connected tools are told to start. */
  programs: string
  author?: string
  now?: () => number
}

export interface CallOptions extends JobOptions {
  observer?: ReadObserver
  /** Takes over work that the reply need not wait for. */
  later?: (work: () => Promise<void>) => void
}

export interface Core {
  context: Context
  /** Validates `input`, whatever its type claims. Rejects with a `Refusal`, or with an unexpected error. */
  call: <Name extends CommandName>(
    name: Name,
    input: CommandInput<Name>,
    options?: CallOptions,
  ) => Promise<CommandResult<Name>>
  /** Changes whenever any process writes to the database. */
  version: () => string
  /** What the last restore of the database has to tell, until a person dismisses it. */
  recoveryNotes: () => Message[]
  close: () => void
}

/** The faults that a person can type are worded by us, in their language. */
function plainCause(issue: z.core.$ZodIssue): Message | string {
  if (issue.code === 'too_small' && issue.origin === 'string' && issue.minimum === 1)
    return message('cause.empty')
  if (issue.code === 'too_big' && issue.origin === 'string')
    return message('cause.tooLong', { max: Number(issue.maximum) })
  return issue.message
}

function parseInput<Name extends CommandName>(name: Name, input: unknown): ParsedInput<Name> {
  if (!Object.hasOwn(commands, name))
    throw new Refusal('error.badInput', { field: name, cause: 'no such command' })
  const parsed = commands[name].input.safeParse(input)
  if (parsed.success) return parsed.data as ParsedInput<Name>
  const [issue] = parsed.error.issues
  throw new Refusal('error.badInput', {
    field: issue?.path.join('.') || name,
    cause: issue ? plainCause(issue) : '',
  })
}

function accountName(env: Environment): string {
  try {
    return env.USER || env.USERNAME || userInfo().username
  } catch {
    // A container may run as a user that has no account.
    return 'unknown'
  }
}

/** Throws a `Refusal` if the library cannot be opened. Opening changes nothing in any tool's folder. */
export function openCore({
  env,
  keys = {},
  via,
  programs,
  author = accountName(env),
  now = Date.now,
}: CoreOptions): Core {
  const paths = resolvePaths(env)
  const db = openDatabase(paths, now())
  if (via === 'mcp') noteReachedByAgent(paths)
  const snapshots = new Snapshots(paths.snapshots)
  const downloads = new Downloads(paths.downloads)
  const embedder = new Embedder(via === 'mcp' ? withRememberedFolder(db, env, paths) : env, paths, programs)
  const lock = new Lock(paths.lock)
  const context: Context = {
    env,
    keys,
    paths,
    db,
    snapshots,
    lock,
    downloads,
    embedder,
    now: () => {
      observers.getStore()?.clock()
      return now()
    },
    via,
    author,
    programs,
    job: new Job(),
    loadLifecycle: async () => (await import('./operation-lifecycle.ts')).lifecycle,
  }
  try {
    followMoves(context)
  } catch (error) {
    // The first command mends it.
    if (!db.isInDoubt) throw error
  }

  return {
    context,
    call: async (name, input, options) => {
      const [ctx, parsed] = [{ ...context, job: new Job(options) }, parseInput(name, input)]
      const handle = await handlers[name]()
      const command = commands[name]
      return withRecovery(ctx, command, async () => {
        if (readMeta(db, UNFOLLOWED_MOVES)) {
          await (await import('./homes/follow-home.ts')).followHome(context)
          await keepAgentsCurrent(context)
        }
        const deferral = deferralOf(ctx, name, parsed)
        // An answer that is observed is asked for again when the figures change, so it need not wait for them.
        // A scan measures once it has read the folders.
        if (!deferral && !options?.observer && name !== 'app.scan' && areStandingsOutdated(ctx))
          await ctx.lock.hold(ctx.job, () => rescore(ctx)).catch(ignoreFullDisk)
        const focus = focusOf(ctx, name, parsed)
        const result = await observers.run(options?.observer, () =>
          handle({ ...ctx, focus, deferral }, parsed),
        )
        if (ctx.job.hasReported('embedding') || name === 'embeddings.remove')
          await (await import('./after-fill.ts')).afterFill(context).catch(ignoreFullDisk)
        if (command.effect === 'change' && (result as Partial<ChangeResult>).status === 'applied') {
          // A scan may have found changes to other skills.
          const only = focus?.scans ? undefined : focus?.skills?.map(({ uid }) => uid)
          const tellAgents = () => keepAgentsCurrent(context, { only }).catch(ignoreFullDisk)
          if (only && options?.later) options.later(tellAgents)
          else await tellAgents()
          await backUpIfDue(context, 'change')
        }
        return result
      })
    },
    version: () => db.version(),
    recoveryNotes: () => (db.isInDoubt ? [] : (readRecovery(db)?.said ?? [])),
    close: () => {
      for (const store of [embedder, downloads, lock, snapshots, db]) store.close()
    },
  }
}
