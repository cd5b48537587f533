import type { Turn } from '#core/foundation/transcripts/turn.ts'
import { cuesOf } from './cues.ts'
import { exchangesIn } from './exchanges.ts'
import type { Finding } from './lesson.ts'
import WEIGHTS from './weights.json' with { type: 'json' }

/** Above one half, because a false suggestion costs more than a missed one. */
export const LEAST_CHANCE = 0.75

/** Turning down a call is an objection in itself. No labelled conversation has one, so this weight is not fitted. */
const REJECTION = 2

export const chanceOf = (cues: string[], weights: Record<string, number>, start = 0): number =>
  1 / (1 + Math.exp(-cues.reduce((sum, cue) => sum + (weights[cue] ?? 0), start)))

export const findCorrections = (turns: Turn[]): Finding[] =>
  exchangesIn(turns).flatMap((exchange) => {
    const weights = exchange.isAnswered ? WEIGHTS.withReply : WEIGHTS.withoutReply
    const strength = chanceOf(cuesOf(exchange), weights, exchange.rejects ? REJECTION : 0)
    const { turn, evidence, passage } = exchange
    return strength < LEAST_CHANCE ? [] : { kind: 'correction', turn, evidence, passage, strength }
  })
