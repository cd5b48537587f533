import type { Hunk } from '../hunks.ts'
import { DEFAULT_WEIGHTS, type Weights } from '../score.ts'
import type { FileDiff } from './plan.ts'
import type { FileConflict, Risk } from './sources.ts'
import type { Recovery } from './storage.ts'
import type { TestAgent } from './testing.ts'
import type { Canary, Trial } from './trials.ts'
import type { LessonEvidence } from './lessons.ts'
import type { CandidateEvidence } from './optimize.ts'
import type { ProposalCheck } from './releases.ts'

export interface Settings {
  language: 'system' | 'en' | 'zh-CN'
  theme: 'system' | 'light' | 'dark'
  weights: Weights
  /** How many skills a connected agent is told about when a conversation starts. */
  topCount: number
  /** Whether past prompts are read, to learn which skills fit the user's work. */
  readPrompts: boolean
  /** Whether the open app syncs by itself. */
  autoSync: boolean
  onboarded: boolean
  /** Routes prompts, drafts cases and simulates an agent. */
  testModel: string | null
  judgeModel: string | null
  testAgent: TestAgent
  /** What one command may spend. */
  maxCostUsd: number
  /** The evaluator's total that a candidate must reach, and the one at which a skill is left as it is. */
  passScore: number
  firstPassScore: number
  /** Lets a clearly better candidate into a `mutable` skill without review. */
  confidenceGate: boolean
  /** The share of calls that a new canary takes, and for how long. */
  canaryPercent: number
  canaryHours: number
}

export const MAX_TOP_COUNT = 200
export const MAX_CANARY = { canaryPercent: 50, canaryHours: 720 }

export const DEFAULT_SETTINGS: Settings = {
  language: 'system',
  theme: 'system',
  weights: DEFAULT_WEIGHTS,
  topCount: 20,
  readPrompts: true,
  autoSync: false,
  onboarded: false,
  testModel: null,
  judgeModel: null,
  // oxlint-disable-next-line architecture/client-ids -- A choice of ours, not a fact about the client.
  testAgent: 'claude-code',
  maxCostUsd: 5,
  passScore: 80,
  firstPassScore: 90,
  confidenceGate: false,
  canaryPercent: 5,
  canaryHours: 24,
}

export interface Overview {
  home: string
  libraryRoot: string
  demo: boolean
  /** False until the first scan has finished. */
  scanned: boolean
  settings: Settings
  /** The tools whose use can be read, and since when. "Unused" means nothing outside these. */
  observed: { tool: string; since: number }[]
  recovery: Recovery | null
}

export interface ScanReport {
  skills: number
  changedSkills: number
  transcriptsRead: number
  newUses: number
  /** Folders and transcripts that could not be read. */
  skipped: { path: string; cause: string }[]
}

/** A change from elsewhere that has not touched the live skill: `incoming.accept` or `incoming.reject`. */
export interface Incoming {
  kind: 'incoming'
  skill: string
  key: string
  via: 'update' | 'sync'
  /** The remote has deleted the whole skill, or a preset, whose name is then in `skill`. */
  deletes?: 'skill' | 'preset'
  /** The name that a teammate has given the skill. */
  renames?: string | undefined
  /** The source or the remote. */
  from: string
  author: string | null
  reason: string | null
  /** What accepting changes, apart from the conflicts. */
  diffs: FileDiff[]
  conflicts: FileConflict[]
  risks: Risk[]
}

export type Evidence = LessonEvidence | CandidateEvidence

/** Something that waits on a person. */
export type ReviewItem =
  | Incoming
  /** A skill that serious risks keep from agents: `risks.dismiss`, or `skills.remove`. */
  | { kind: 'held'; skill: string; risks: Risk[] }
  /** Cards that something else removed, as another app's update does: `cards.recover`. */
  | { kind: 'lost-cards'; skill: string; titles: string[] }
  /** A protected SKILL.md was edited outside: `zones.approve` or `zones.revert`. */
  | { kind: 'changed'; skill: string; diff: FileDiff }
  /** A skill has cards that SKILL.md does not point to: `zones.addPointer` or `zones.dismissPointer`. */
  | { kind: 'pointer'; skill: string; diff: FileDiff }
  /** A change to SKILL.md from an agent, a card or the optimiser: `proposals.approve` or `proposals.reject`. */
  | {
      kind: 'proposal'
      skill: string
      proposal: number
      author: string
      reason: string
      at: number
      /** SKILL.md has since changed on the same lines, so it can only be rejected. */
      stale: boolean
      /** SKILL.md has since changed elsewhere, and `diff` is carried over that change. */
      rebased: boolean
      evidence: Evidence | null
      check: ProposalCheck | null
      diff: FileDiff
      /** The hunks of `diff`. Their keys change whenever `diff` does. */
      hunks: (Hunk & { key: string })[]
    }
  /** A canary that has its verdict: `trials.promote` or `trials.withdraw`. */
  | { kind: 'canary'; skill: string; trial: Trial & { canary: Canary } }
  /** A skill's folder is gone: `history.rollback` to `iteration`, or `skills.remove`. */
  | { kind: 'missing'; skill: string; path: string; iteration: number | null }

export type ProposalItem = Extract<ReviewItem, { kind: 'proposal' }>

export interface Progress {
  stage:
    | 'fetching'
    | 'skills'
    | 'transcripts'
    | 'ranking'
    | 'indexing'
    | 'downloading'
    | 'embedding'
    | 'copying'
    | 'applying'
    | 'testing'
    | 'optimising'
  done: number
  total: number
}

/** The command in a terminal. An `outdated` one starts another copy, or has lost its name to another program. */
export interface CommandLineTool {
  state: 'absent' | 'installed' | 'outdated' | 'npm'
  path: string | null
  onPath: boolean
}

/** The files that accepting would remove from a skill that stays. */
export const filesRemovedBy = ({ deletes, diffs }: Incoming): string[] =>
  deletes ? [] : diffs.flatMap(({ path, status }) => (status === 'removed' ? path : []))
