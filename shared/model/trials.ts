import type { Message } from '../messages.ts'
import type { Estimate } from './testing.ts'

export const TRIAL_VERSIONS = ['candidate', 'current'] as const
export type TrialVersion = (typeof TRIAL_VERSIONS)[number]

/** How uses are divided between the versions. `projects`: by where the agent works. `canary`: a share of the calls. */
export type TrialMode = 'projects' | 'canary'
export type TrialState = 'running' | 'promoted' | 'withdrawn'

/** With fewer on either side, a trial concludes nothing. */
export const FEWEST_TRIAL_USES = 10

/** One version's uses. Each is good or bad. */
export interface TrialSide {
  uses: number
  good: number
  /** The share of good uses, with its 95% interval. */
  rate: Estimate | null
  /** Good and bad uses, counted by the evidence that decided them. */
  decidedBy: Partial<Record<Decider, { good: number; bad: number }>>
}

/** Strongest first. `finished` means that none before it applied, and counts as good. The last two are for canaries. */
export const DECIDERS = [
  'rating',
  'corrected',
  'agent',
  'failed',
  'interrupted',
  'finished',
  'handler',
  'fallback',
] as const
export type Decider = (typeof DECIDERS)[number]

export interface TrialComparison extends Record<TrialVersion, TrialSide> {
  /** The candidate's rate less the current version's. */
  difference: Estimate | null
  /** `unrated`: the version that seems better was never rated, and leads only because the other was. */
  conclusion: 'better' | 'worse' | 'unclear' | 'too-few' | 'unrated'
}

/** A tool that may still load the current version in a project of the trial. */
export interface LeftOut {
  tool: string
  toolName: string
  /**
   * - `outside`: it also reads the skill from a folder outside the project, and may prefer that.
   * - `occupied`: the place for the link holds a copy or something of the user's, or other projects share it.
   * - `settings`: its settings would have to change, and they are in git or already name the skill.
   */
  why: 'outside' | 'occupied' | 'settings'
  path: string
}

interface TrialProject {
  path: string
  /** The names of the tools that get the candidate there. */
  tools: string[]
  leftOut: LeftOut[]
  /** What Claude Code calls the candidate there, if not by the skill's own name. */
  alias: string | null
}

/** `passed`: it had enough calls, and was not worse. */
export type CanaryVerdict = 'passed' | 'worse' | 'too-few'

export interface Canary {
  tags: Record<TrialVersion, string>
  percent: number
  endsAt: number
  /** `null` while the canary is still running. */
  verdict: CanaryVerdict | null
  /** True while calls run its two releases instead of the files in the skill's folder. */
  serves: boolean
  /** Where it stands, and which version gets the calls now. */
  said: Message[]
}

export interface Trial {
  id: number
  skill: string
  mode: TrialMode
  proposal: number | null
  state: TrialState
  startedAt: number
  endedAt: number | null
  projects: TrialProject[]
  canary: Canary | null
  comparison: TrialComparison
  /** Uses and ratings whose version is not known. They count for neither side. */
  uncounted: { uses: number; ratings: number }
  /** The versions whose SKILL.md has changed since the trial began, while it runs. */
  changed: TrialVersion[]
}
