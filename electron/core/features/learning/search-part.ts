// Finds the lessons in the next part of one transcript, which may still be growing.
import type { ClientWith } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Database } from '#core/foundation/db/database.ts'
import { isCompressed, type TranscriptFile } from '#core/foundation/transcripts/transcript-files.ts'
import type { Turn } from '#core/foundation/transcripts/turn.ts'
import type { Lesson } from '#core/services/learning/lesson.ts'
import { readConversation, type PlacedTurn, type Position } from '#core/services/usage/conversation.ts'
import { EventRecorder } from '#core/services/usage/events.ts'
import { recordTroubles } from '#core/services/usage/troubles.ts'
import { lessonKey, sealOf, stillHolds, type Finding, type Progress } from './findings.ts'
import { shortened } from './shorten.ts'
import { troublesIn } from './troubles-in.ts'

const PART_BYTES = 500_000
/** Lessons among this many of the last turns may yet change, and as many turns before them are their context. */
const OPEN_TURNS = 60
/** Enough earlier prompts and loads to tell which skill is in use. */
const REMEMBERED_TURNS = 20
/** A card may say what the person had asked for. */
const EARLIER_PROMPTS = 3

/** How to go on with a conversation. */
interface Resume {
  from: Position
  /** The lessons from this offset on are found anew, since what follows may change them. */
  openFrom: number
  /** The prompts and loads before `from`. The prompts are without their words. */
  earlier: PlacedTurn[]
}

const START: Resume = { from: { offset: 0, session: '' }, openFrom: 0, earlier: [] }

const isPerson = ({ turn }: PlacedTurn): boolean => turn.kind === 'person'

/** Most parts have neither a failed command nor a person who answers the agent. */
function mayHoldLesson(turns: PlacedTurn[]): boolean {
  return turns.some((each, index) =>
    each.turn.kind === 'run' ? each.turn.failed : index > 0 && isPerson(each),
  )
}

function isOwnRun(ctx: Context, turns: PlacedTurn[]): boolean {
  const recorder = new EventRecorder(ctx)
  return [...new Set(turns.map(({ cwd }) => cwd ?? undefined))].some((cwd) => recorder.isOwnRun(cwd))
}

function resumeAfter(before: Resume, turns: PlacedTurn[], end: Position): Resume {
  const prompts = turns.flatMap((each, index) => (isPerson(each) ? index : []))
  const startOf = (prompt: number | undefined, most: number): Position =>
    turns
      .slice(Math.max(prompt ?? 0, turns.length - most))
      .reduce((first, { from }) => (from.offset < first.offset ? from : first), end)
  // A command that is still running has no turn yet, so without turns the same lines are read again.
  const from =
    turns.length === 0 && end.offset - before.from.offset < PART_BYTES
      ? before.from
      : startOf(prompts.at(-3), 2 * OPEN_TURNS)
  const earlier = turns.flatMap((each): PlacedTurn[] => {
    if (each.from.offset >= from.offset) return []
    if (each.turn.kind === 'skill') return [each]
    return isPerson(each) ? [{ ...each, turn: { kind: 'person', text: '' } }] : []
  })
  return {
    from,
    openFrom:
      turns.length === 0
        ? from.offset
        : Math.max(before.openFrom, startOf(prompts.at(-2), OPEN_TURNS).offset),
    earlier: [...before.earlier, ...earlier].slice(-REMEMBERED_TURNS),
  }
}

function findingOf(tool: string, turns: PlacedTurn[], lesson: Lesson, id: string): Finding {
  const prompts = turns.slice(0, lesson.turn).flatMap((each, index) => (isPerson(each) ? index : []))
  const kept = [...new Set([...prompts.slice(-EARLIER_PROMPTS), ...lesson.evidence])].sort((a, b) => a - b)
  const isLoad = ({ turn }: PlacedTurn): boolean => turn.kind === 'skill' && turn.name === lesson.skill
  return {
    key: lessonKey(tool, id),
    tool,
    lesson: {
      ...lesson,
      turn: kept.indexOf(lesson.turn),
      evidence: lesson.evidence.map((index) => kept.indexOf(index)),
    },
    places: kept
      .flatMap((index) => turns[index] ?? [])
      .map(({ turn, ...place }) => ({ ...place, kind: turn.kind })),
    load: (turns.slice(0, lesson.turn).findLast(isLoad) ?? turns.find(isLoad))?.id,
  }
}

async function lessonsIn(turns: Turn[]): Promise<Lesson[]> {
  const { findLessons } = await import('#core/services/learning/find-lessons.ts')
  return findLessons(turns.map(shortened))
}

export async function searchNextPart(
  ctx: Context,
  file: Database,
  client: ClientWith<'transcripts'>,
  transcript: TranscriptFile,
): Promise<{ bytes: number; isLast: boolean }> {
  const { path, size, changedAt } = transcript
  const saved = file.get<Progress & { resume: string }>('SELECT * FROM transcripts WHERE path = ?', path)
  const goesOn = saved !== undefined && !isCompressed(path) && stillHolds(transcript, saved)
  const resume = goesOn ? (JSON.parse(saved.resume) as Resume) : START
  const before = goesOn ? saved.read_to : 0
  // A part is at least as long as what it reads again, so that long lines do not make the whole take quadratic time.
  const next = before + Math.max(PART_BYTES, before - resume.from.offset)
  const readTo = isCompressed(path) ? size : Math.min(size, next)
  const seal = sealOf(transcript, readTo)

  const part = await readConversation(
    ctx,
    client,
    transcript,
    resume.from,
    isCompressed(path) ? Infinity : readTo,
  )
  const turns = [...resume.earlier, ...part.turns]
  const lessons =
    mayHoldLesson(turns) && !isOwnRun(ctx, turns) ? await lessonsIn(turns.map(({ turn }) => turn)) : []
  recordTroubles(ctx, { tool: client.id, path, ...troublesIn(client.id, turns, lessons, resume.openFrom) })
  file.write(() => {
    file.run('DELETE FROM findings WHERE path = ? AND offset >= ?', path, resume.openFrom)
    for (const lesson of lessons) {
      const main = turns[lesson.turn]
      if (!main || main.from.offset < resume.openFrom) continue
      const finding = findingOf(client.id, turns, lesson, main.id)
      const sql = 'INSERT INTO findings VALUES (?, ?, ?, ?, ?)'
      file.run(sql, path, main.from.offset, finding.key, main.at, JSON.stringify(finding))
    }
    const following = JSON.stringify(resumeAfter(resume, part.turns, part.end))
    const sql = 'INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?, ?)'
    file.run(sql, path, size, changedAt, readTo, seal, following)
  })
  return { bytes: readTo - resume.from.offset, isLast: readTo === size }
}
