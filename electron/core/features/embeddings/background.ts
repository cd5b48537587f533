import { join } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { Lock } from '#core/foundation/db/lock.ts'
import { startOwnCommand } from '#core/foundation/processes/own-command.ts'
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

const startFilling = (ctx: Context): void => startOwnCommand(ctx, 'embeddings', 'index', '--background')

export async function fill(
  ctx: Context,
  { pace }: ParsedInput<'embeddings.fill'>,
): Promise<{ pending: number }> {
  if (pace === 'waiting') await fillVectors(ctx, pace)
  else if (hasVectorsToFill(ctx)) await (pace === 'detached' ? startFilling(ctx) : fillAlone(ctx))
  return { pending: libraryVectors(ctx).pending.length }
}
