import type { Message } from '../messages.ts'

/** What speaks for a skill in one project. */
export interface FitEvidence {
  /** `null` for what was asked outside any project, or a little in each of several. */
  project: string | null
  /** As the project's manifests name them. */
  dependencies: string[]
  /** Relative to the project. */
  files: string[]
  /** How many prompts that it fits were answered with no skill. */
  asked: number
}

/** A skill that is not in use, and fits the user's work. */
export interface Suggestion {
  id: string
  description: string
  /** From 0 to 1. */
  fit: number
  /** In English. */
  reason: string
  said: Message
  /** The strongest first. */
  evidence: FitEvidence[]
}

export interface ProjectFit {
  path: string
  name: string
  /** Best first. */
  suggestions: Suggestion[]
  /** What it is built with and no skill covers. These are public names from our own list, never the project's words. */
  gaps: string[]
}

export interface Fit {
  /** Across all projects, best first. */
  suggestions: Suggestion[]
  projects: ProjectFit[]
}

/** How many of a project's suggestions its Top N and its preset take. */
export const BEST_FITS = 5
/** A weaker fit is shown to a person, but puts no skill before an agent. */
export const GOOD_FIT = 0.3
