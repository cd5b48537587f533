// Which notes are about the same problem as a card, or as each other.
import { recorded } from '#shared/model/lessons.ts'
import type { Card } from '#shared/model/skill.ts'
import type { NoteRow } from '#core/foundation/db/rows.ts'
import { Tokeniser } from '#core/services/matcher/tokens.ts'
import { anyDiffer, areDifferentRules, choicesOfRule, type Choices } from './choices.ts'
import { alikePairs, LikenessIndex, likenessOfWeighed, termsWith, weighed, type Weighed } from './likeness.ts'

/** Keeps a chain of pairs from joining notes that have little to do with each other. */
const ALIKE_ON_AVERAGE = 0.35

/** Makes a function that finds the card in use that a note is another occurrence of. */
export function cardFinder(
  cards: Card[],
  notes: Pick<NoteRow, 'card' | 'text'>[],
): (note: NoteRow) => Card | undefined {
  const [tokeniser, notesByCard] = [new Tokeniser(), Map.groupBy(notes, ({ card }) => card)]
  const descriptions = cards
    .filter(({ retired }) => !retired)
    .flatMap((card) => {
      // A short card has only its solution to say what it is about.
      const [problem, cause] = [recorded(card.problem) || recorded(card.solution), recorded(card.rootCause)]
      const noted = notesByCard.get(card.slug)?.map(({ text }) => text) ?? []
      const own = [card.title, problem, `${problem}\n${cause}`, `${recorded(card.scenario)}\n${problem}`]
      return [...new Set([...own, ...noted])].map((text) => ({ card, terms: termsWith(tokeniser, text) }))
    })
  const index = new LikenessIndex(descriptions)
  return (note) => {
    if (descriptions.length === 0) return undefined
    const alike: { card: Card; score: number }[] = []
    index.eachAlike(termsWith(tokeniser, note.text), 0, ({ card }, score) => alike.push({ card, score }))
    return new Set(alike.sort((a, b) => b.score - a.score).map(({ card }) => card))
      .values()
      .filter(({ slug }) => slug !== note.not_card)
      .find(({ title, solution }) => !areDifferentRules(note.text, `${title}\n${recorded(solution)}`))
  }
}

/** A text, and how many notes have it. */
interface Wording extends Weighed {
  notes: number
  group: Group
}

class Group {
  readonly wordings: Wording[] = []
  readonly #choices: Choices[]
  #notes: number
  /** How many wordings there were in both, when each of these was last found to be another problem. */
  readonly #refused = new Map<Group, number>()

  constructor(text: string, notes: number) {
    this.#choices = choicesOfRule(text)
    this.#notes = notes
  }

  #isAlikeOnAverage(other: Group): boolean {
    const pairs = this.#notes * other.#notes
    let sum = 0
    for (const one of this.wordings)
      for (const another of other.wordings) {
        sum += one.notes * another.notes * likenessOfWeighed(one, another)
        if (sum / pairs >= ALIKE_ON_AVERAGE) return true
      }
    return false
  }

  takeInIfAlike(other: Group): void {
    const size = this.wordings.length + other.wordings.length
    if (other === this || this.#refused.get(other) === size) return
    if (anyDiffer(this.#choices, other.#choices) || !this.#isAlikeOnAverage(other)) {
      this.#refused.set(other, size)
      other.#refused.set(this, size)
      return
    }
    this.#notes += other.#notes
    for (const choices of other.#choices) this.#choices.push(choices)
    for (const wording of other.wordings) {
      wording.group = this
      this.wordings.push(wording)
    }
  }
}

/** Groups notes by their problem, keeping their order. */
export function groupAlike<Item extends { text: string }>(notes: Item[]): Item[][] {
  const [tokeniser, wordings] = [new Tokeniser(), new Map<string, Wording>()]
  for (const [text, { length }] of Map.groupBy(notes, (note) => note.text)) {
    const { terms, keys, mass } = weighed(termsWith(tokeniser, text))
    // A text without terms is like no other, not even itself.
    if (mass === 0) continue
    const wording = { terms, keys, mass, notes: length, group: new Group(text, length) }
    wording.group.wordings.push(wording)
    wordings.set(text, wording)
  }
  for (const [a, b] of alikePairs([...wordings.values()])) a.group.takeInIfAlike(b.group)
  return [...Map.groupBy(notes, (note) => wordings.get(note.text)?.group ?? note).values()]
}
