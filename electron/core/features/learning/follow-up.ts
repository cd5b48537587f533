// Reads transcripts, and brings what follows from them up to date: the outcomes of uses, and the counts of cards.
import { isDeepStrictEqual } from 'node:util'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import { settleStandings } from '#core/services/ranking/rescore.ts'
import { correctedLoads, forgetTroubles, turnedDown } from '#core/services/usage/troubles.ts'
import { countProblems, forgetCounts } from './count-problems.ts'
import { forgetFindings } from './findings.ts'
import { searchEverything, searchUntil } from './search.ts'

/** How long a list of cards waits for their counts. */
const BRIEFLY_MS = 100

async function followUp(ctx: Context, deadline: number, search: () => Promise<number>) {
  if (!readSettings(ctx).readPrompts) return { transcriptsRead: 0 }
  const before = correctedLoads(ctx)
  const transcriptsRead = await search()
  if (transcriptsRead > 0 && !isDeepStrictEqual(before, correctedLoads(ctx))) {
    if (turnedDown(ctx).size > 0) await (await import('./suggestions.ts')).markTurnedDownRepeats(ctx)
    await ctx.lock.hold(ctx.job, () => settleStandings(ctx))
  }
  await countProblems(ctx, deadline)
  return { transcriptsRead }
}

/** For a scan. `deadline` is a time of `performance.now()`. */
export const learnUntil = (ctx: Context, deadline: number) =>
  followUp(ctx, deadline, () => searchUntil(ctx, deadline))

export const learnBriefly = (ctx: Context) => learnUntil(ctx, performance.now() + BRIEFLY_MS)

export const learnFromEverything = (ctx: Context) => followUp(ctx, Infinity, () => searchEverything(ctx))

export async function forgetWhatWasRead(ctx: Context): Promise<void> {
  await forgetFindings(ctx)
  forgetTroubles(ctx)
  forgetCounts(ctx)
}
