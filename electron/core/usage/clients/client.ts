import type { Context } from '../../context.ts'
import type { UsageEvent } from '../events.ts'

/** What a reader carries from line to line. It is saved as JSON between scans, so it holds no prompt text. */
export interface Session {
  /** The time of the earliest record. */
  since?: number
  cwd?: string
}

export interface ReaderOptions {
  home: string
  /** The file's name. */
  transcript: string
  /** Emit an event again to add its path or its failure. */
  emit: (event: UsageEvent) => void
}

export interface Reader {
  readonly session: Session
  /** Never throws, whatever the line holds. */
  read: (line: Buffer) => void
}

/** An agent program that writes transcripts as JSON lines. */
export interface Client {
  tool: string
  folders: (ctx: Context) => string[]
  /** Only lines that hold one of these reach the reader. */
  needles: readonly string[]
  /** `saved` is the session as JSON, or empty at the start of a file. */
  reader: (options: ReaderOptions, saved: string) => Reader
  /** A file in which the client remembers when each skill was last used. */
  lastUses?: {
    path: (ctx: Context) => string
    parse: (bytes: Buffer) => { name: string; at: number }[]
  }
}

export const SKILL_FILE_NEEDLES = ['SKILL.md', 'skill.md', 'Skill.md']
