import { Refusal } from '#shared/errors.ts'
import { describe } from '#shared/messages.ts'
import {
  lessonReason,
  recorded,
  STRIKES,
  type LessonEvidence,
  type RoomAdvice,
} from '#shared/model/lessons.ts'
import type { Card } from '#shared/model/skill.ts'
import type { NoteRow, ProposalRow, SkillRow } from '#core/foundation/db/rows.ts'
import { editableText } from '#core/foundation/disk/text.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { hideSecrets } from '#core/features/editing/card-secrets.ts'
import { comparable, readEntry } from '#core/features/editing/immutable.ts'
import { putProposal, updateProposal } from '#core/features/editing/proposal-rows.ts'
import { areDifferentRules } from './choices.ts'
import { lessonOf } from './lesson-proposal.ts'
import { ALIKE, likeness, termsIn } from './likeness.ts'
import { countOccasions, notesOfCard, occasionsIn, toNote } from './note-rows.ts'
import { oneLine, principleOf } from './prefill.ts'
import { principlesIn, withPrinciple } from './principle-text.ts'
import { goesAgainst, saysTheSame } from './stance.ts'

/** SKILL.md as the operation so far leaves it. Empty if it is not text. */
export function entryText(draft: Draft, skill: SkillRow): string {
  const bytes = readEntry(draft, skill)
  return comparable((bytes && editableText(bytes)) ?? '')
}

function proposalsFrom(
  draft: Draft,
  skill: SkillRow,
  card: Card,
): { row: ProposalRow; evidence: LessonEvidence }[] {
  return draft.ctx.db
    .all<ProposalRow>(
      'SELECT * FROM sm_proposals WHERE skill_uid = ? AND instr(evidence, ?) ORDER BY id',
      skill.uid,
      JSON.stringify(card.slug),
    )
    .flatMap((row) => {
      const evidence = lessonOf(row)
      return evidence?.card.slug === card.slug ? [{ row, evidence }] : []
    })
}

export function noticeProposalWithdrawn(draft: Draft, skill: SkillRow, card: Card): void {
  const open = proposalsFrom(draft, skill, card).find(({ row }) => row.state === 'open')
  if (open) draft.notice('lessons.withdrawn', { proposal: open.row.id })
}

interface CardUpdate {
  /** The card's notes, if this operation changes them. */
  notes?: NoteRow[]
  /** A model's wording of the principle. */
  wording?: string | null
  contradicts?: string | null
  advice?: RoomAdvice | undefined
  /** A person has said what it contradicts. */
  marked?: boolean
  /** Somebody asks for the principle, however few the notes are. */
  asked?: boolean
  /** The card's lesson has just been edited. */
  reworded?: boolean
}

/** A comment would hide the rest of SKILL.md from whoever reads it rendered. */
const asPrinciple = (draft: Draft, text: string): string =>
  oneLine(hideSecrets(draft, text)).replaceAll('<!--', '&lt;!--')

/** Whether an approved principle is still there, if reworded or merged. After a rollback it is not. */
function isStillInSkill({ base }: ProposalRow, wording: string, principles: string[]): boolean {
  const older = new Set(principlesIn(base).map(({ text }) => text))
  return principles.some(
    (each) =>
      !older.has(each) && (each.includes(wording) || likeness(termsIn(each), termsIn(wording)) >= ALIKE),
  )
}

/** Opens, changes or withdraws the principle that a card proposes, according to its notes. */
export function updatePrincipleProposal(
  draft: Draft,
  skill: SkillRow,
  card: Card,
  given: CardUpdate = {},
): void {
  const base = entryText(draft, skill)
  if (card.retired || !base) return
  const rows = given.notes ?? notesOfCard(draft.ctx, skill, card)
  const occurrences = rows.map((row) => toNote(skill, { ...row, card: card.slug }))
  const occasions = countOccasions(occurrences)
  const earlier = proposalsFrom(draft, skill, card)
  const open = earlier.find(({ row }) => row.state === 'open')
  const latest = (open ?? earlier.at(-1))?.evidence

  const principles = principlesIn(base).map(({ text }) => text)
  const lesson = `${card.title}\n${recorded(card.solution)}`
  const contradicts =
    [given.contradicts, latest?.contradicts].find((text) => text && principles.includes(text)) ??
    principles.find((principle) => goesAgainst(lesson, principle)) ??
    null
  const worded =
    given.wording ?? (open && !given.reworded ? open.evidence.wording : null) ?? principleOf(card)
  const wording = asPrinciple(draft, worded)
  const advice = given.advice
    ? { ...given.advice, merged: given.advice.merged && asPrinciple(draft, given.advice.merged) }
    : open?.evidence.advice
  const edit = withPrinciple(base, wording, contradicts, advice)
  const evidence: LessonEvidence = {
    kind: contradicts === null ? 'principle' : 'revision',
    card: { slug: card.slug, title: card.title },
    occurrences,
    occasions,
    contradicts,
    wording,
    room: edit?.room ?? null,
    advice,
    asked: given.asked ?? open?.evidence.asked,
  }

  if (!edit && given.asked) throw new Refusal('lessons.cannotPromote', { title: card.title })
  if (!edit || (contradicts === null && occasions < STRIKES && !evidence.asked)) {
    if (!open) return
    updateProposal(draft, open.row, { state: 'rejected', evidence: JSON.stringify(evidence) })
    return draft.notice('lessons.withdrawn', { proposal: open.row.id })
  }
  const proposed = { base, text: edit.text, reason: describe(lessonReason(evidence)) }
  if (open) {
    // Its first base stays, because a person may be editing a copy that was made from that.
    const asFirst = withPrinciple(open.row.base, wording, contradicts, advice)
    const texts = asFirst && { base: open.row.base, text: asFirst.text }
    const room = (asFirst ?? edit).room
    return updateProposal(draft, open.row, {
      ...proposed,
      ...texts,
      evidence: JSON.stringify({ ...evidence, room }),
    })
  }

  const isAlreadyDecided = ({ row, evidence: old }: (typeof earlier)[number]): boolean => {
    if (given.marked && (old.contradicts !== contradicts || old.wording !== wording)) return false
    if (row.state === 'approved' && isStillInSkill(row, old.wording ?? wording, principles)) return true
    return !given.asked && occasionsIn(occurrences).isSubsetOf(occasionsIn(old.occurrences))
  }
  if (earlier.some(isAlreadyDecided)) {
    if (given.asked) draft.notice('lessons.alreadyPromoted', { title: card.title })
    return given.marked ? draft.notice('lessons.answered') : undefined
  }
  if (
    contradicts === null &&
    principles.some(
      (each) =>
        (saysTheSame(wording, each) || saysTheSame(card.title, each)) && !areDifferentRules(wording, each),
    )
  )
    return draft.notice('lessons.alreadyPrinciple', { title: card.title })
  // The proposal is generated, so it is not credited to whoever added the last note.
  const author = given.marked || given.asked ? draft.ctx.author : 'distill'
  const proposal = putProposal(draft, skill, { ...proposed, author, evidence })
  draft.notice(`lessons.proposed.${evidence.kind}`, { skill: skill.id, proposal, wording })
}
