import { message, type Message } from '../messages.ts'
import type { Card, CardContent, SkillDetail } from './skill.ts'
import type { Cost } from './testing.ts'

/** How many separate occasions make a problem worth a principle. */
export const STRIKES = 3

/** Stands for a solution that a card's notes do not give. Older cards have it in any field. */
export const NOT_RECORDED = { en: '(not recorded)', zh: '（未记录）' }

/** A card's field, or nothing if it is still to be filled in. */
export const recorded = (field: string): string => (Object.values(NOT_RECORDED).includes(field) ? '' : field)

export interface ProblemCount {
  /** In how many of the uses a card's problem came up. */
  problems: number
  /** The uses of its skill whose transcripts were checked against the card. */
  uses: number
}

export interface CardProof {
  before: ProblemCount
  since: ProblemCount
  /** The part of `since` that the verdict goes by, if the card was reworded or promoted meanwhile. */
  sinceChange: ProblemCount | null
  verdict: 'too-few' | 'unclear' | 'helping' | 'not-helping'
}

export interface ListedCard extends Card {
  /** How many times an agent on this machine was given it. */
  delivered: number
  /** `null` for a retired card, and while conversations are not read. */
  proof: CardProof | null
}

/** A card with the id of its skill. */
export interface SkillCard extends ListedCard {
  skill: string
}

/** Agents get none of a skill's cards while one of them has a serious risk that nobody has dismissed. */
export const areWithheld = (cards: Card[], risks: SkillDetail['risks']): boolean =>
  risks.some(
    ({ severity, dismissed, path }) =>
      severity === 'serious' && !dismissed && cards.some((card) => !card.retired && card.path === path),
  )

/** A pitfall in one line. */
export interface Note {
  id: string
  skill: string
  text: string
  at: number
  author: string
  /** A person typed it, so it is an occasion of its own. */
  typed: boolean
  conversation: string | null
  project: string | null
  /** The slug of the card that it is an occurrence of; `null` until it is distilled. */
  card: string | null
}

export interface Lessons {
  /** Newest first. */
  notes: Note[]
  /** By card slug, on how many separate occasions its problem came up. */
  occasions: Record<string, number>
}

/** A model's way to make room in a full list: two principles `merged` into one, or one to demote. */
export interface RoomAdvice {
  principles: string[]
  merged: string | null
}

/** What distilling makes of some notes that are alike. */
export interface CardDraft {
  skill: string
  /** Ids. */
  notes: string[]
  /** The slug of the card that they are further occurrences of, or else the new card. */
  into: string | CardContent
  /** The principle that the card goes against. */
  contradicts: string | null
  /** The lesson as a principle, if a model worded one. */
  principle: string | null
  room?: RoomAdvice | undefined
}

export interface Distilled {
  drafts: CardDraft[]
  /** `null` if the cards are only prefilled from their notes. */
  model: string | null
  cost: Cost
  notices: Message[]
}

/** Why a card led to a proposal. */
export interface LessonEvidence {
  kind: 'principle' | 'revision'
  card: { slug: string; title: string }
  occurrences: Note[]
  occasions: number
  /** The principle that a revision replaces. */
  contradicts: string | null
  /** The principle as it is proposed, or as it was approved. */
  wording?: string
  /** What the proposal does to stay within the cap. A demoted principle becomes a card. */
  room: { action: 'merge' | 'demote'; principles: string[] } | null
  advice?: RoomAdvice | undefined
  /** Somebody asked for it, so it does not depend on the occasions. */
  asked?: boolean | undefined
}

/** The reason of a lesson's proposal. It is stored in English, and the app words it again from this. */
export const lessonReason = ({ kind, card, occasions, asked }: LessonEvidence): Message =>
  message(`lessons.reason.${asked && kind === 'principle' ? 'asked' : kind}`, {
    title: card.title,
    count: occasions,
  })
