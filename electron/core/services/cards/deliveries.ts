// One line for each time that an agent was given a card. They are in files, so that a hook never waits for the database.
import { appendFileSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { LightContext } from '#core/foundation/context/context.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'

const MAX_LOG_BYTES = 200_000_000

const logOf = ({ paths }: LightContext, uid: string): string => join(paths.state, 'deliveries', `${uid}.tsv`)

export function noteDeliveries(
  ctx: LightContext,
  uid: string,
  slugs: string[],
  cause: 'load' | 'error',
): void {
  if (slugs.length === 0) return
  const file = logOf(ctx, uid)
  try {
    mkdirSync(dirname(file), { recursive: true })
    appendFileSync(file, slugs.map((slug) => `${ctx.now()}\t${cause}\t${slug}\n`).join(''))
  } catch {
    // On a full or read-only disk, the card matters more than its count.
  }
}

/** When each of a skill's cards was delivered, by slug. */
export function deliveryTimes(ctx: LightContext, uid: string): Map<string | undefined, number[]> {
  const lines = bytesIfAny(logOf(ctx, uid), MAX_LOG_BYTES)?.toString().split('\n') ?? []
  const bySlug = Map.groupBy(lines, (line) => line.split('\t')[2])
  return new Map([...bySlug].map(([slug, own]) => [slug, own.map((line) => Number.parseInt(line))]))
}
