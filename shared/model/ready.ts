import type { Message } from '../messages.ts'

export const READY_CHECKS = ['dependencies', 'secrets', 'paths', 'time', 'memory', 'samples', 'fit'] as const
export type ReadyCheck = (typeof READY_CHECKS)[number]

/** Worst first. `unknown` could not be checked; `skipped` had nothing to be checked against. */
export const READY_SEVERITIES = ['error', 'unknown', 'warning', 'skipped', 'ok'] as const

export interface ReadyFinding {
  severity: (typeof READY_SEVERITIES)[number]
  /** Relative to the skill. */
  path: string
  line: number
  said: Message
}

export interface SampleScore {
  hits: number
  points: number
  /** The last version against this one, on the `points` that both were given. */
  baseline: { version: string; released: boolean; points: number; before: number; now: number } | null
}

export interface Readiness {
  skill: string
  version: string
  /** `incomplete`: nothing was found wrong, but something could not be checked. */
  verdict: 'ready' | 'not-ready' | 'incomplete'
  checks: { name: ReadyCheck; severity: ReadyFinding['severity']; findings: ReadyFinding[] }[]
  worstCase: { seconds: number; memoryMb: number }
  /** `null` if they were not run. */
  samples: SampleScore | null
  /** The skill writes, so its samples wait until a person agrees to these inputs. */
  pending: { digest: string; inputs: string[] } | null
}
