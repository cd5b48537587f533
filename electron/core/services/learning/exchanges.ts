import { withoutPastedOutput } from '#core/foundation/transcripts/pasted-output.ts'
import type { Turn } from '#core/foundation/transcripts/turn.ts'

/** A person's turn that follows some work of the agent's, with what surrounds it. */
export interface Exchange {
  turn: number
  evidence: number[]
  /** The person's turn before this one. */
  request: string
  /** The end of the agent's last words. */
  report: string
  /** The agent's last commands, and the files that it edited. */
  actions: string[]
  interrupted: boolean
  /** The person's own words. */
  said: string
  /** How the agent's answer begins. Empty if it said nothing. */
  reply: string
  actionsAfter: string[]
}

/** More than this is a new brief or a pasted document. */
const LONGEST_CORRECTION = 700
const REPORT_CHARACTERS = 600
const REPLY_CHARACTERS = 200
const ACTIONS = 8
const LONGEST_PROMPT = 20_000

/** What a person typed, without code blocks, logs, quoted lines and markup that a client added. */
export const ownWords = (text: string): string =>
  withoutPastedOutput(
    text
      .slice(0, LONGEST_PROMPT)
      .replaceAll(/```[^]*?(?:```|$)|<([a-z]+[-_][\w-]+)>[^]*?<\/\1>|(?<=^|\n)>.*/g, ''),
  )
    .replaceAll('’', "'")
    .trim()

const actionsIn = (turns: Turn[]): string[] =>
  turns.flatMap((turn) =>
    turn.kind === 'run' ? turn.command.slice(0, 200) : turn.kind === 'edit' ? turn.path : [],
  )

const textOf = (turn: Turn | undefined): string => (turn && 'text' in turn ? turn.text : '')
const speaks = (turn: Turn): boolean => turn.kind === 'agent' && turn.text.trim() !== ''
const acts = ({ kind }: Turn): boolean => kind === 'run' || kind === 'edit'

export function exchangesIn(turns: Turn[]): Exchange[] {
  const spoken = turns.flatMap(({ kind }, at) => (kind === 'person' ? at : []))
  return spoken.flatMap((turn, nth) => {
    const start = (spoken[nth - 1] ?? -1) + 1
    const before = turns.slice(start, turn)
    const after = turns.slice(turn + 1, spoken[nth + 1])
    const [reported, replied] = [before.findLastIndex(speaks), after.findIndex(speaks)]
    const worked = reported < 0 ? before.findLastIndex(acts) : reported
    if (worked < 0) return []
    const said = ownWords(textOf(turns[turn]))
    if (!said || said.length > LONGEST_CORRECTION) return []
    return {
      turn,
      evidence: [start + worked, turn, ...(replied < 0 ? [] : [turn + 1 + replied])],
      request: textOf(turns[start - 1]).slice(0, LONGEST_CORRECTION),
      report: textOf(before[reported]).trim().slice(-REPORT_CHARACTERS),
      actions: actionsIn(before).slice(-ACTIONS),
      interrupted: before.at(-1)?.kind === 'interrupt',
      said,
      reply: textOf(after[replied]).trim().slice(0, REPLY_CHARACTERS).replaceAll('’', "'"),
      actionsAfter: actionsIn(after).slice(0, ACTIONS),
    }
  })
}
