import type { Message } from '../messages.ts'
import type { Call, ErrorType } from './runnable.ts'

/** Figures for the calls that reached the code. Each of them `succeeded`, was `degraded` or `failed`. */
export interface Figures {
  calls: number
  succeeded: number
  degraded: number
  failed: number
  /** `null` without calls. */
  successRate: number | null
  p95Milliseconds: number | null
  /** The failed and degraded calls, counted by type of error. */
  errors: Partial<Record<ErrorType, number>>
}

export interface FiguresOverTime extends Figures {
  /** One for each of `SkillHealth.days`. */
  daily: Figures[]
}

export interface HealthAlert {
  skill: string
  kind: 'errors' | 'withdrawn'
  said: Message
}

export interface SkillHealth extends FiguresOverTime {
  skill: string
  /** Local dates as `YYYY-MM-DD`, oldest first. */
  days: string[]
  /** The one that appeared last comes first. */
  versions: (FiguresOverTime & { version: string })[]
  /** These calls never reached the code, so the figures leave them out. */
  rejected: number
  pending: number
  /** Newest first. */
  latest: Call[]
  alerts: HealthAlert[]
}

/** Rounded down to a tenth, so that it reads 100 only if every call succeeded. */
export const successPercent = ({ calls, succeeded }: Figures): number | null =>
  calls === 0 ? null : Math.floor((succeeded * 1000) / calls) / 10
