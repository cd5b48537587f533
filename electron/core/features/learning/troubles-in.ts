import type { Lesson } from '#core/services/learning/lesson.ts'
import { loadsInUse } from '#core/services/learning/skills-in-use.ts'
import type { PlacedTurn } from '#core/services/usage/conversation.ts'
import type { Trouble } from '#core/services/usage/troubles.ts'
import { lessonKey } from './findings.ts'

/** The corrections and failed commands from `offset` on, once for each skill that was in use. */
export function troublesIn(tool: string, placed: PlacedTurn[], lessons: Lesson[], offset: number) {
  const turns = placed.map(({ turn }) => turn)
  const corrections = new Set(lessons.flatMap(({ kind, turn }) => (kind === 'correction' ? turn : [])))
  const troubles: Trouble[] = []
  const harmless: string[] = []
  for (const [index, { id, turn, from, to }] of placed.entries()) {
    if (from.offset < offset) continue
    const isCorrection = corrections.has(index)
    if (turn.kind === 'person' && !isCorrection) harmless.push(id)
    if (!isCorrection && !(turn.kind === 'run' && turn.failed && turn.output)) continue
    for (const [nth, load] of loadsInUse(turns, index)
      .flatMap((at) => placed[at] ?? [])
      .entries())
      troubles.push({
        id,
        load: load.id,
        kind: isCorrection ? 'correction' : 'failure',
        lesson: isCorrection ? lessonKey(tool, id) : null,
        spoilsUse: isCorrection && nth === 0,
        place: { from, to },
      })
  }
  return { loads: placed.flatMap(({ id, turn }) => (turn.kind === 'skill' ? id : [])), troubles, harmless }
}
