import type { CardContent } from './skill.ts'

/** Words from a transcript, with secrets hidden. */
export interface Quote {
  /** `error` is what the `failed` command printed. */
  of: 'person' | 'agent' | 'ran' | 'edited' | 'failed' | 'error' | 'worked'
  text: string
}

/** One place where a lesson came up. */
export interface LessonSighting {
  tool: string
  at: number
  /** The path of the file that holds the words. */
  transcript: string
  /** The client's id for the conversation, or else the name of that file. */
  conversation: string
  /** The name of the folder that the conversation ran in. */
  project: string | null
  quotes: Quote[]
}

/** A lesson that was found in transcripts, and that waits for a person to keep it or turn it down. */
export interface SuggestedLesson {
  key: string
  kind: 'correction' | 'fix'
  skill: string
  /** The skill was in use, or is the closest to the lesson, or has yet to be made. */
  skillIs: 'used' | 'closest' | 'new'
  /** The description for a skill that has yet to be made. */
  description?: string
  /** The number of conversations in which it came up. */
  occasions: number
  /** The clearest, and the latest few. */
  evidence: LessonSighting[]
  card: CardContent
}

export interface SuggestedLessons {
  /** Best first. */
  suggestions: SuggestedLesson[]
  /** False if the user has turned the reading of prompts off. */
  isOn: boolean
}

/** How many suggestions are shown before the user asks for more. */
export const LESSONS_SHOWN = 5
