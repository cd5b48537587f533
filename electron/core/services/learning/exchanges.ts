import { withoutPastedOutput } from '#core/foundation/transcripts/pasted-output.ts'
import type { Turn } from '#core/foundation/transcripts/turn.ts'
import { stepsOf } from './command-change.ts'
import type { Exchange, Lesson } from './lesson.ts'
import { admitsFault, closestTo, passagesOf, replyIn } from './passages.ts'

/** A longer message also holds a new brief or a pasted document, so only one passage of it is judged. */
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

const textOf = (turn: Turn | undefined): string => (turn && 'text' in turn ? turn.text : '')
const speaks = (turn: Turn): boolean => turn.kind === 'agent' && turn.text.trim() !== ''
const rejects = (turn: Turn | undefined): boolean => turn?.kind === 'person' && turn.rejects === true
const acts = ({ kind }: Turn): boolean => kind === 'run' || kind === 'edit'
const works = (turn: Turn): boolean =>
  turn.kind === 'run' ? stepsOf(turn.command).some(({ looks }) => !looks) : turn.kind === 'edit'

/** The first few commands and edits, without reads and searches. */
const actionsIn = (turns: Turn[]): string[] =>
  turns
    .values()
    .filter(works)
    .take(ACTIONS)
    .map((turn) => (turn.kind === 'run' ? turn.command.slice(0, 200) : turn.kind === 'edit' ? turn.path : ''))
    .toArray()

/** The words of a correction: all that the person typed, or one passage of it. */
export function pointOf(text: string, passage: Lesson['passage']): string {
  const said = ownWords(text)
  return passage === undefined ? said : (passagesOf(said)[passage] ?? '')
}

/** The opening, which is seldom pasted, unless the agent owns up to something that comes later. */
function passageToJudge(said: string, answers: string[]): Lesson['passage'] {
  if (said.length <= LONGEST_CORRECTION) return undefined
  const admission = answers.flatMap(passagesOf).find(admitsFault)
  return admission ? Math.max(0, closestTo(admission, passagesOf(said))) : 0
}

/** A person who stops the agent answers its last step, and otherwise its last words. */
function workIn(before: Turn[]): number {
  const [reported, worked] = [before.findLastIndex(speaks), before.findLastIndex(works)]
  const last = Math.max(reported, worked)
  return last < 0 ? before.findLastIndex(acts) : last
}

export function exchangesIn(turns: Turn[]): Exchange[] {
  const spoken = turns.flatMap(({ kind }, at) => (kind === 'person' ? at : []))
  return spoken.flatMap((turn, nth) => {
    const start = (spoken[nth - 1] ?? -1) + 1
    const before = turns.slice(start, turn)
    const after = turns.slice(turn + 1, spoken[nth + 1])
    const worked = workIn(before)
    if (worked < 0) return []
    // What an agent says between its first and last words is about its steps.
    const answered = [...new Set([after.findIndex(speaks), after.findLastIndex(speaks)])]
    const answers = answered.map((at) => textOf(after[at]))
    const passage = passageToJudge(ownWords(textOf(turns[turn])), answers)
    const said = pointOf(textOf(turns[turn]), passage)
    if (!said || said.length > LONGEST_CORRECTION) return []
    const reply = replyIn(answers, said)
    const report = textOf(before.findLast(speaks)).trim()
    const meant = report.length > REPORT_CHARACTERS ? passagesOf(report) : []
    return {
      turn,
      evidence: [start + worked, turn, ...(reply ? [turn + 1 + (answered[reply.answer] ?? 0)] : [])],
      passage,
      request: textOf(turns[start - 1]).slice(0, LONGEST_CORRECTION),
      report: `${meant[closestTo(said, meant)] ?? ''} ${report.slice(-REPORT_CHARACTERS)}`.trim(),
      actions: actionsIn(before.toReversed()),
      interrupted: before.at(-1)?.kind === 'interrupt',
      rejects: rejects(turns[turn]),
      said,
      reply: reply?.text.slice(0, REPLY_CHARACTERS) ?? '',
      isAnswered: answers.some(Boolean),
      actionsAfter: actionsIn(after),
    }
  })
}
