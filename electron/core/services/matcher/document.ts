import { withoutExclusions } from '#core/foundation/skill-text/exclusions.ts'
import { PROFILE } from './postings.ts'
import { FIELDS, TermCounts } from './term-counts.ts'
import { hasUnspaced, normalise, UNSPACED_MARK, type Tokeniser } from './tokens.ts'

export interface SkillText {
  name: string
  description: string
  body: string
}

export interface IndexedText {
  postings: Int32Array
  profile: Int32Array
}

const MAX_FIELD_CHARACTERS = 100_000

const countsFor = new WeakMap<Tokeniser, TermCounts>()

function indexFields(tokeniser: Tokeniser, slot: number, texts: SkillText): IndexedText {
  const counts = countsFor.get(tokeniser) ?? new TermCounts()
  countsFor.set(tokeniser, counts)
  const words = { name: 0, description: 0, body: 0 }
  let [nameHash, isMarked] = [0, false]
  for (const [position, field] of FIELDS.entries()) {
    const text = normalise(texts[field].slice(0, MAX_FIELD_CHARACTERS))
    if (!isMarked && hasUnspaced(text)) {
      counts.add(UNSPACED_MARK, FIELDS.indexOf('description'))
      isMarked = true
    }
    tokeniser.read(text, (term, kind) => {
      const isNew = counts.add(term, position) === 0
      if (kind === 'word' && (isNew || field !== 'name')) words[field]++
      if (field === 'name') nameHash = (nameHash + term) | 0
    })
  }

  const postings = counts.takePostings(slot)
  const profile = new Int32Array(PROFILE.size)
  profile[PROFILE.nameWords] = words.name
  profile[PROFILE.descriptionWords] = words.description
  profile[PROFILE.bodyWords] = words.body
  profile[PROFILE.nameHash] = nameHash
  return { postings, profile }
}

export const indexText = (tokeniser: Tokeniser, slot: number, skill: SkillText): IndexedText =>
  indexFields(tokeniser, slot, { ...skill, description: withoutExclusions(skill.description) })

/** A longer card counts as this long, so that a few of its words still find it. */
const MAX_CARD_WORDS = 70

/** A card's words weigh as a description's do. It takes its skill's name hash, so that the two are not rivals. */
export function indexCard(tokeniser: Tokeniser, slot: number, text: string, skill: IndexedText): IndexedText {
  const { postings, profile } = indexFields(tokeniser, slot, { name: '', description: text, body: '' })
  profile[PROFILE.descriptionWords] = Math.min(profile[PROFILE.descriptionWords] ?? 0, MAX_CARD_WORDS)
  profile[PROFILE.nameHash] = skill.profile[PROFILE.nameHash] ?? 0
  profile[PROFILE.isCard] = 1
  return { postings, profile }
}
