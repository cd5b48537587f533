import { join } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { Lock } from '#core/foundation/db/lock.ts'
import { givenModelFolder } from '#core/foundation/embeddings/folder.ts'
import { startInBackground } from '#core/foundation/processes/start.ts'
import { fillVectors, hasVectorsToFill } from '#core/services/meaning/fill.ts'
import { libraryVectors } from '#core/services/meaning/vectors.ts'

/** One process at a time does this. It also takes the skills that arrive meanwhile, since others leave those to it. */
async function fillAlone(ctx: Context): Promise<void> {
  const lock = new Lock(join(ctx.paths.state, 'vectors.lock'))
  try {
    await lock.holdIfFree(async () => {
      for (let version; version !== (version = ctx.db.version());) await fillVectors(ctx, 'background')
    })
  } finally {
    lock.close()
  }
}

function startFilling({ env, paths, programs }: Context): void {
  startInBackground([process.execPath, join(programs, 'cli.cjs'), 'embeddings', 'index', '--background'], {
    cwd: paths.root,
    // The paths may have been given relative to another folder, and this may be Electron's Node.
    env: {
      ...env,
      SKILLS_MANAGER_HOME: paths.root,
      SKILLS_MANAGER_EMBEDDINGS: givenModelFolder(env, paths),
      ELECTRON_RUN_AS_NODE: '1',
    },
  })
}

export async function fill(
  ctx: Context,
  { pace }: ParsedInput<'embeddings.fill'>,
): Promise<{ pending: number }> {
  if (pace === 'waiting') await fillVectors(ctx, pace)
  else if (hasVectorsToFill(ctx)) await (pace === 'detached' ? startFilling(ctx) : fillAlone(ctx))
  return { pending: libraryVectors(ctx).pending.length }
}
