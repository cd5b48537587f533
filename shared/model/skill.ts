import type { Message } from '../messages.ts'
import type { OutcomeCounts, Signals } from '../score.ts'
import type { Origin, Risk, UpdateState } from './sources.ts'
import type { SkillTarget } from './targets.ts'

/**
 * - `library`: a folder under the library's `skills/`.
 * - `linked`: registered where it lives (`add --link`, or adopted while git tracks it).
 * - `found`: lies in a tool's folder and has not been adopted.
 * - `plugin`, `builtin`: shipped by a plugin or a vendor, and read-only.
 */
export type SkillKind = 'library' | 'linked' | 'found' | 'plugin' | 'builtin'

/** Only managed skills can be edited, kept in history and put in presets. */
export const isManaged = (kind: SkillKind): boolean => kind === 'library' || kind === 'linked'

export type Protection = 'approved' | 'changed' | 'mutable'

export const CATEGORIES = [
  'coding',
  'testing',
  'frontend',
  'devops',
  'security',
  'data',
  'ai',
  'science',
  'writing',
  'marketing',
  'business',
  'design',
  'productivity',
  'other',
] as const
export type Category = (typeof CATEGORIES)[number]

export const SPARKLINE_WEEKS = 13

/** The skill that another is a copy of. */
export interface VariantOf {
  id: string
  /** How many lines differ, blank ones and cards aside. 0 for an identical skill that keeps its own row, as a plugin's does. */
  lines: number
  /** Most of the lines differ: it was rewritten, and not just edited. */
  mostly?: true
}

export interface SkillSummary {
  id: string
  name: string
  description: string
  path: string
  /** From 0 to 1. */
  score: number
  protection: Protection
  signals: Signals
  kind: SkillKind
  /** Its folder is gone; its history is kept. */
  missing: boolean
  /** One of `CATEGORIES`, or the user's own word. */
  category: string
  tags: string[]
  pinned: boolean
  /** The project it belongs to, until it is promoted. */
  project: string | null
  /** Where it came from: a folder, a tool's skills folder or a plugin. */
  source: string | null
  lastUsed: number | null
  /** Uses a week, oldest first; empty when there are none. */
  weeklyUses: number[]
  /** Estimated cost of its name and description in every conversation. */
  listingTokens: number
  /** Ids of the installed tools that see it. */
  tools: string[]
  /** Those of `tools` in which it is hidden from the model, and loads only when typed. */
  hiddenIn: string[]
  findingCount: number
  origin: Origin | null
  /** What the last check or update found. */
  update: UpdateState | null
  /** A serious risk keeps it from agents until a person has looked. */
  held: boolean
  variantOf: VariantOf | null
}

/** Something imperfect in a skill's text. It never stops an import. */
export interface Finding {
  line: number
  said: Message
}

export interface SkillFile {
  /** Relative to the skill, with forward slashes. */
  path: string
  size: number
}

export interface UsageSummary {
  byTool: { tool: string; uses: number }[]
  outcomes: OutcomeCounts
  /** The person has started it as a typed command. */
  typed: boolean
}

export interface SkillDetail extends SkillSummary {
  rank: number
  version: string | null
  note: string
  categoryOverridden: boolean
  /** `SKILL.md`, or whichever letter case the folder uses. */
  entryFile: string
  /** The text after the front matter. */
  body: string
  bodyTokens: number
  manualOnly: boolean
  principles: string[]
  findings: Finding[]
  risks: (Risk & { dismissed: boolean })[]
  /** The skills that are variants of this one. */
  variants: VariantOf[]
  closest: { id: string; similarity: number } | null
  usage: UsageSummary
  files: SkillFile[]
  cardCount: number
  presets: string[]
  /** Every place in a tool's folder where it can be reached. */
  places: { path: string; tools: string[]; how: 'link' | 'copy' | 'unmanaged' }[]
  /** Only if asked for. */
  targets?: SkillTarget[]
}

/** Why adding a whole source passes over one of its skills. `unlisted`: the source's plugin manifest leaves it out. */
export type Aside = 'nested' | 'unlisted' | 'internal' | 'fixture' | 'copy' | 'translation'

export interface SourceSkill {
  name: string
  description: string
  /** Relative to the source; also accepted wherever a skill of the source is named. */
  path: string
  /** `present`: the library has these same bytes. `clash`: it has a different skill of this name. */
  state: 'new' | 'present' | 'clash'
  /** It is in the library, and held there for its risks. */
  held: boolean
  aside: Aside | null
  findings: Finding[]
}

export interface TrashItem {
  id: string
  at: number
  /** The skill's id, or `null` for something that was set aside. */
  skill: string | null
  originalPath: string
  path: string
}

export const CARD_FIELDS = ['scenario', 'problem', 'rootCause', 'solution', 'antiPattern', 'source'] as const
export type CardField = (typeof CARD_FIELDS)[number]
export type CardContent = Record<'title' | CardField, string>

export interface Card extends CardContent {
  slug: string
  path: string
  retired: boolean
  /** Whatever the file holds besides the title and the six sections. */
  extra: string
}

export interface Iteration {
  iteration: number
  /** ISO 8601. */
  at: string
  author: string
  /** Set if it came from a proposal; `author` is then who approved it. */
  proposedBy: string | null
  reason: string
  /** What happened, whether or not a person gave a reason. */
  summary: Message
  /** `reason` is a person's own words, not just the summary in English. */
  reasonGiven: boolean
}

export const TEMPLATES = ['basic', 'workflow', 'review', 'guarded-write', 'distiller'] as const
export type Template = (typeof TEMPLATES)[number]
