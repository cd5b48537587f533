import { z } from 'zod'
import {
  settingsSchema,
  type Overview,
  type ReviewItem,
  type ScanReport,
  type Settings,
} from '../model/app.ts'
import type { Change, LogEntry } from '../model/plan.ts'
import { change, query } from './declare.ts'

export const appCommands = {
  'app.overview': query<Overview>()({}),
  /** Re-reads the folders and new transcripts, and rescores. `quick` looks at SKILL.md files only. */
  'app.scan': query<ScanReport>()({ quick: z.boolean().optional() }),
  'settings.update': query<Settings>()(settingsSchema.partial().shape),
  'review.list': query<ReviewItem[]>()({}),
  /** Newest first. */
  'log.list': query<LogEntry[]>()({ limit: z.int().min(1).max(10_000).default(100) }),
  'log.changes': query<Change[]>()({ operation: z.int() }),
  /** Without `operation`, the latest one that is still in effect. */
  'log.undo': change({ operation: z.int().optional() }),
}
