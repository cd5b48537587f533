// The labelled conversations in fixtures/lessons, whose README gives the formats.
import { readFileSync } from 'node:fs'
import type { Turn } from '#core/foundation/transcripts/turn.ts'

export interface Conversation {
  language: string
  turns: Turn[]
  lessons: { kind: string; turn: number }[]
}

type Written = Partial<
  Record<'person' | 'agent' | 'skill' | 'edit' | 'run' | 'output', string> & { exit: number }
>

function turnOf({ person, agent, skill, edit, run, exit, output = '' }: Written): Turn {
  if (person !== undefined) return { kind: 'person', text: person }
  if (agent !== undefined) return { kind: 'agent', text: agent }
  if (skill !== undefined) return { kind: 'skill', name: skill }
  if (edit !== undefined) return { kind: 'edit', path: edit }
  return run === undefined
    ? { kind: 'interrupt' }
    : { kind: 'run', command: run, failed: Boolean(exit), output }
}

export const conversationsIn = (set: 'fitting' | 'tuning' | 'held-out'): Conversation[] =>
  readFileSync(new URL(`fixtures/lessons/${set}.jsonl`, import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => {
      const written = JSON.parse(line) as Omit<Conversation, 'turns'> & { turns: Written[] }
      return { ...written, turns: written.turns.map(turnOf) }
    })
