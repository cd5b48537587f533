import type { Message } from '../messages.ts'
import type { Regression } from './optimize.ts'
import type { Iteration } from './skill.ts'
import type { Cost, TestPlan } from './testing.ts'

/** A version tag on an iteration. */
export interface Release {
  tag: string
  /** `null` for a release that came by sync, unless the skill has had its files here, cards apart. */
  iteration: number | null
  /** It came by sync. */
  received?: true
  notes: string
  author: string
  /** ISO 8601. */
  at: string
}

/** The version that a runnable skill's release must have, and whether it can be a canary. */
export interface ReleaseOffer {
  /** The manifest's version, which the tag must match. `null` for a skill that is not runnable. */
  version: string | null
  /** What a canary would do, or why there can be none. `null` if there is no release to set it against. */
  canary: { possible: boolean; said: Message } | null
}

export interface PrincipleEvent extends Iteration {
  /** `dated`: only its date changed, as when an outside edit is approved. `restored`: an earlier wording came back. */
  kind: 'added' | 'reworded' | 'dated' | 'removed' | 'restored'
  /** The principle as that iteration left it, or as it was before it was removed. */
  text: string
}

export interface PrincipleHistory {
  text: string
  /** SKILL.md has it now. */
  current: boolean
  /** Oldest first, so the first says who added it, when and why. */
  events: [PrincipleEvent, ...PrincipleEvent[]]
}

/** What checking a change would run, for a person to see first. */
export interface CheckPlan extends TestPlan {
  /** Which two versions are compared. */
  compares: Message
  /** What the change touches. */
  impact: Message[]
}

/** What `check` found for a proposal. */
export interface ProposalCheck {
  at: number
  /** False if it ran on some of the hunks, or on an edit. */
  whole: boolean
  /** What has changed since. */
  stale: 'skill' | 'proposal' | null
  regression: Regression
}

export interface CheckResult {
  compares: Message
  /** The live iteration when the check began. */
  iteration: number
  regression: Regression
  cost: Cost
}
