import type { Turn } from '#core/foundation/transcripts/turn.ts'
import { cuesOf } from './cues.ts'
import { exchangesIn } from './exchanges.ts'
import type { Finding } from './lesson.ts'
import WEIGHTS from './weights.json' with { type: 'json' }

/** Above one half, because a false suggestion costs more than a missed one. */
export const LEAST_CHANCE = 0.75

export const chanceOf = (cues: string[], weights: Record<string, number>): number =>
  1 / (1 + Math.exp(-cues.reduce((sum, cue) => sum + (weights[cue] ?? 0), 0)))

export const findCorrections = (turns: Turn[]): Finding[] =>
  exchangesIn(turns).flatMap((exchange) => {
    const strength = chanceOf(cuesOf(exchange), exchange.reply ? WEIGHTS.withReply : WEIGHTS.withoutReply)
    const { turn, evidence } = exchange
    return strength < LEAST_CHANCE ? [] : { kind: 'correction', turn, evidence, strength }
  })
