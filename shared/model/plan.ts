import type { Message } from '../messages.ts'
import type { SkillLook } from './sources.ts'

export interface Change {
  action:
    | 'add'
    | 'register'
    | 'unregister'
    | 'move'
    | 'link'
    | 'unlink'
    | 'copy'
    | 'write'
    // A file whose bytes stay in the snapshots, and not in the trash.
    | 'remove'
    | 'trash'
    | 'delete'
  path: string
  /** The origin of an add, move or copy, or what a link points at. */
  from?: string
  skill?: string
}

export const RESOLUTIONS = ['adopt', 'set-aside', 'skip'] as const
export type Resolution = (typeof RESOLUTIONS)[number]

/** Something that is not ours stands where a skill should go. */
export interface Conflict {
  path: string
  skill: string
  said: Message
  resolutions: Resolution[]
}

export interface FileDiff {
  path: string
  status: 'added' | 'removed' | 'changed'
  /** `null` where the file is absent, secret, not text, or too large to show. */
  before: string | null
  after: string | null
}

/** What one tool will really see once a plan is applied, through all the folders it reads. */
export interface ToolEffect {
  tool: string
  toolName: string
  project: string | null
  before: number
  after: number
  /** Ids of the skills that it gains. */
  added: string[]
  removed: { id: string; lastUsed: number | null }[]
}

/** An operation before it happens: the preview, the dry run and the record are all this. */
export interface Plan {
  summary: Message
  changes: Change[]
  conflicts: Conflict[]
  diffs: FileDiff[]
  effects: ToolEffect[]
  /** The skills being installed or updated: all that have a risk, and the first few of the rest. */
  looks: SkillLook[]
  /** What could not be done, though the rest can. The command line exits 1 for these. */
  failures: Message[]
  notices: Message[]
  /** What a person must agree to first. */
  consents: Message[]
  /** Ids of the skills that the operation is about. */
  skills: string[]
  /** Send this back as `expectedPlan` to apply exactly what was shown. */
  digest: string
}

export interface ChangeResult {
  /** Only `applied` changed anything. A dry run is `preview`, unless it is `blocked` or `unchanged`. */
  status: 'applied' | 'unchanged' | 'preview' | 'needs-consent' | 'blocked'
  plan: Plan
  operation: number | null
  /** A step of `tidy` and `connect` that is no part of the operation: `embeddings.download`, once that is done. */
  download?: Message
}

export type FrontEnd = 'app' | 'cli' | 'mcp'

export interface LogEntry {
  id: number
  /** ISO 8601. */
  at: string
  author: string
  via: FrontEnd
  summary: Message
  reason: string | null
  /** `reversed`: it failed or was interrupted, and was taken back. */
  state: 'done' | 'undone' | 'reversed'
  /** Set when this entry is itself the undoing of another; `summary` then describes the operation that was undone. */
  undoes: number | null
  canUndo: boolean
  /** Why an operation that is in effect cannot be undone alone. */
  whyNot: Message | null
  /** An operation that depends on it. They can be undone together. */
  blockedBy: number | null
  changeCount: number
}
