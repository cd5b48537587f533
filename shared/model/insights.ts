import type { HealthAlert } from './health.ts'
import type { Patrol } from './optimize.ts'

export const INSIGHT_DIMENSIONS = ['skill', 'tool', 'project'] as const
export type InsightDimension = (typeof INSIGHT_DIMENSIONS)[number]

export interface UseSeries {
  /** A skill's id, a tool's id or a project's path. `null` gathers all that did not get a series of their own. */
  key: string | null
  total: number
  /** One count for each of `Insights.days`. */
  counts: number[]
}

/** Where a skill is linked by us, and so can be switched off. */
export interface LinkedIn {
  tool: string
  project: string | null
}

export interface UnusedGroup extends LinkedIn {
  toolName: string
  /** For how long this tool's use has been observed, at most the usage window. */
  observedDays: number
  skills: string[]
  /** What listing them costs in every conversation. */
  tokens: number
}

/** Those with the same `keep` come together, and are one group of skills that do the same job. */
export interface Overlap {
  /** The most used skill of the group, or else the one with the best score, and another. */
  keep: string
  drop: string
  similarity: number
  /** `drop` is in the library or registered, so it can be removed. */
  removable: boolean
}

export interface FailingSkill {
  id: string
  good: number
  bad: number
  /** No person has rated it: the counts are inferred from transcripts and agents' reports. */
  inferredOnly: boolean
  linkedIn: LinkedIn[]
}

export interface RetirableSkill {
  id: string
  /** When the benchmark ran, and on what. */
  at: number
  model: string | null
  /** Its pass rates. */
  withSkill: number
  without: number
  /** In the tool that was benchmarked. */
  linkedIn: LinkedIn[]
}

export interface Insights {
  /** Local dates as `YYYY-MM-DD`, oldest first. */
  days: string[]
  uses: Record<InsightDimension, UseSeries[]>
  unused: UnusedGroup[]
  overlapping: Overlap[]
  failing: FailingSkill[]
  retirable: RetirableSkill[]
  failedPatrols: Patrol[]
  healthAlerts: HealthAlert[]
}
