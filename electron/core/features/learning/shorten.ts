import type { Turn } from '#core/foundation/transcripts/turn.ts'

const END_CHARACTERS = 2000

const bothEnds = (text: string): string =>
  text.length > 2 * END_CHARACTERS ? `${text.slice(0, END_CHARACTERS)}\n${text.slice(-END_CHARACTERS)}` : text

/** Without the middle of a long output or answer, which seldom says what went wrong. */
export function shortened(turn: Turn): Turn {
  if (turn.kind === 'agent') return { ...turn, text: bothEnds(turn.text) }
  return turn.kind === 'run' ? { ...turn, output: bothEnds(turn.output) } : turn
}
