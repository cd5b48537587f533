// One line for each time that an agent was given a card. They are in files, so that a hook never waits for the database.
import { appendFileSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { ListedCard } from '#shared/model/lessons.ts'
import type { Card } from '#shared/model/skill.ts'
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

export function withDeliveries(ctx: LightContext, uid: string, cards: Card[]): ListedCard[] {
  if (cards.length === 0) return []
  const lines = bytesIfAny(logOf(ctx, uid), MAX_LOG_BYTES)?.toString().split('\n') ?? []
  const bySlug = Map.groupBy(lines, (line) => line.split('\t')[2])
  return cards.map((card) => ({ ...card, delivered: bySlug.get(card.slug)?.length ?? 0 }))
}
