import { z } from 'zod'
import {
  MAX_CANARY,
  MAX_TOP_COUNT,
  type CommandLineTool,
  type Overview,
  type ReviewItem,
  type ScanReport,
  type Settings,
} from '../model/app.ts'
import type { NewsEntry } from '../model/news.ts'
import type { Change, LogEntry } from '../model/plan.ts'
import { change, finalChange, job, query } from './declare.ts'

const weight = z.number().min(0).max(1000)
const modelName = z
  .string()
  .trim()
  .max(200)
  .regex(/^[^\s\p{Cc}]+$/u, 'a model name is one word')
  .nullable()

export const settingsSchema = z.object({
  language: z.enum(['system', 'en', 'zh-CN']),
  theme: z.enum(['system', 'light', 'dark']),
  weights: z
    .strictObject({ usage: weight, community: weight, uniqueness: weight, success: weight, recency: weight })
    .refine((weights) => Object.values(weights).some(Boolean), 'at least one weight must be above 0'),
  topCount: z.int().min(0).max(MAX_TOP_COUNT),
  readPrompts: z.boolean(),
  autoSync: z.boolean(),
  onboarded: z.boolean(),
  testModel: modelName,
  judgeModel: modelName,
  testAgent: z.string(),
  maxCostUsd: z.number().positive(),
  passScore: z.int().min(1).max(100),
  firstPassScore: z.int().min(1).max(100),
  confidenceGate: z.boolean(),
  canaryPercent: z.int().min(1).max(MAX_CANARY.canaryPercent),
  canaryHours: z.int().min(1).max(MAX_CANARY.canaryHours),
}) satisfies z.ZodType<Settings>

export const appCommands = {
  'app.overview': query<Overview>()(),
  /** Re-reads the folders and new transcripts, and rescores. `quick` looks at SKILL.md files only, or with `cards` at cards too. */
  'app.scan': job<ScanReport>({ repeatable: true })(() => ({
    quick: z.boolean().optional(),
    cards: z.boolean().optional(),
    /** The command that comes next, and the skill that it is about. Only what it goes by is brought up to date. */
    before: z.string().optional(),
    skill: z.string().optional(),
  })),
  'settings.update': finalChange<Settings>()(() => settingsSchema.partial().shape),
  'commandLine.status': query<CommandLineTool>()(),
  'commandLine.install': change(),
  'commandLine.remove': change(),
  /** Adds the bundled `skill-librarian` skill to the library. */
  'commandLine.addSkill': change(),
  'review.count': query<number>()(),
  'review.list': query<ReviewItem[]>()(() => ({ id: z.string().optional() })),
  /** What other programs and editors have done to skills since it was last marked as seen. */
  'news.list': query<NewsEntry[]>()(),
  /** `at` is as the entry was shown, so that what has joined it since stays unseen. */
  'news.markSeen': finalChange<{ seen: number }>()(() => ({
    entries: z.array(z.object({ key: z.string(), at: z.number() })),
  })),
  /** Newest first. */
  'log.list': query<LogEntry[]>()(() => ({ limit: z.int().min(1).max(10_000).default(100) })),
  'log.changes': query<Change[]>()(() => ({ operation: z.int() })),
  /** Without `operation`, the latest one that is still in effect. */
  /** `withLater` also undoes the later operations that depend on it. */
  'log.undo': change(() => ({ operation: z.int().optional(), withLater: z.boolean().optional() })),
}
