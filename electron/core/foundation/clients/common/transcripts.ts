import type { UsageEvent } from '#core/foundation/transcripts/event.ts'
import type { Fields } from '#core/foundation/transcripts/json.ts'
import type { TranscriptFile } from '#core/foundation/transcripts/transcript-files.ts'

/** What a reader carries from line to line. It is saved as JSON between scans, so it holds no prompt text. */
export interface Session {
  /** The times of the earliest and the latest record. */
  since?: number
  until?: number
  cwd?: string
}

export function noteRecord(session: Session, at: number): void {
  session.since = Math.min(session.since ?? at, at)
  session.until = Math.max(session.until ?? at, at)
}

export interface ReaderOptions {
  home: string
  file: TranscriptFile
  /** The file's name. */
  transcript: string
  /** Emit an event again to add its path or its failure. */
  emit: (event: UsageEvent) => void
}

/** One call of a tool by the model. */
export interface Call {
  id: string
  tool: string
  input: Fields
}

export interface Reader {
  readonly session: Session
  /** Never throws, whatever the line holds. */
  read: (line: Buffer) => void
}

/** How to read a client's transcripts, which are JSON lines. */
export interface TranscriptFormat {
  /** Only lines that hold one of these reach the reader. */
  needles: readonly string[]
  /** `saved` is the session as JSON, or empty at the start of a file. */
  reader: (options: ReaderOptions, saved: string) => Reader
  /** Reads the client's `lastUsesFile`. */
  lastUses?: (bytes: Buffer) => { name: string; at: number }[]
}

export const SKILL_FILE_NEEDLES = ['SKILL.md', 'skill.md', 'Skill.md']
