// A hook imports this on every prompt, so it must not lead to zod, yaml or the rest of the core.
import type { Match } from '#shared/model/agents.ts'
import type { Database } from '#core/foundation/db/database.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { confidenceOf } from './confidence.ts'
import { readIndex, type CardEntry, type IndexPaths } from './index-file.ts'
import { readQuery, wordsOf } from './query.ts'
import { Relevance } from './relevance.ts'
import { hasUnspaced } from './tokens.ts'

export interface SearchOptions {
  limit: number
  minConfidence: number
  accept?: (row: SkillRow) => boolean
  /** Nobody is searching, so a card that shares only a word or two with the text counts for nothing. */
  unasked?: true
}

export type Found = Match & { uid: string }

interface Candidate {
  slot: number
  score: number
  confidence: number
}

/** A skill's own score, from 0 to 1, adds at most this share to its relevance. */
const NEAR_TIE = 0.03

/** Best first. Confidence is judged among all the skills, so leaving one out raises no other's. */
export function* candidates(relevance: Relevance): Generator<Candidate> {
  const { scores, summaryScores, queryWeight } = relevance
  const ranking = relevance.ranking()
  let confidence = 1
  for (const slot of ranking) {
    const score = scores[slot] ?? 0
    const rival = ranking.find((other) => !relevance.haveSameName(slot, other))
    const rivalScore = rival === undefined ? 0 : (scores[rival] ?? 0)
    const own = confidenceOf({ score, summaryScore: summaryScores[slot] ?? 0, rivalScore, queryWeight })
    confidence = Math.min(confidence, Math.round(own * 1000) / 1000)
    yield { slot, score, confidence }
  }
}

/** A card is named only if it earns at least this share of its skill's score. */
const CARD_SHARE = 0.5

/** The skill's best card, if that answers the request better than the name and description do. */
function bestCard(index: Database, { scores, summaryScores }: Relevance, uid: string): CardEntry | undefined {
  const scoreOf = (slot: number): number => scores[slot] ?? 0
  const [best] = index
    .all<CardEntry>('SELECT cards.* FROM cards JOIN skills ON skills.slot = skill_slot WHERE uid = ?', uid)
    .sort((a, b) => scoreOf(b.slot) - scoreOf(a.slot))
  if (!best || scoreOf(best.slot) < CARD_SHARE * scoreOf(best.skill_slot)) return undefined
  return (summaryScores[best.slot] ?? 0) > (summaryScores[best.skill_slot] ?? 0) ? best : undefined
}

/** A card is prose about one incident, and mentions much that its skill is not for. */
const FEWEST_CARD_WORDS = 3

/** A Chinese word has about two characters. */
const countWords = (spans: string[]): number =>
  spans.reduce((sum, span) => sum + (hasUnspaced(span) ? Math.floor(span.length / 2) : 1), 0)

/** The candidates that could be among the first `limit` once near ties are broken. */
function shortlist(
  relevance: Relevance,
  rowAt: (slot: number) => SkillRow | undefined,
  { limit, minConfidence, accept = () => true }: SearchOptions,
): (Candidate & { row: SkillRow })[] {
  const kept: (Candidate & { row: SkillRow })[] = []
  const seen = new Set<string>()
  for (const candidate of candidates(relevance)) {
    const scoreToBeat = kept[limit - 1]?.score ?? 0
    if (candidate.confidence < minConfidence || candidate.score * (1 + NEAR_TIE) < scoreToBeat) break
    const row = rowAt(candidate.slot)
    // A skill is listed once, for the best of its own text and its cards.
    if (!row || seen.has(row.uid)) continue
    seen.add(row.uid)
    if (accept(row)) kept.push({ ...candidate, row })
  }
  return kept
}

/** Best first. Empty when nothing fits, or there is no index yet. */
export function searchSkills(
  { db, paths }: { db: Database; paths: IndexPaths },
  text: string,
  options: SearchOptions,
): Found[] {
  const query = readQuery(text)
  if (query.terms.length === 0) return []
  const matches = readIndex(paths, (index) => {
    const relevance = new Relevance(index, query)
    const wordsAt = (slot: number): string[] => wordsOf(query, relevance.wordsFoundIn(slot))
    const rowAt = (slot: number): SkillRow | undefined => {
      if (options.unasked && relevance.isCard(slot) && countWords(wordsAt(slot)) < FEWEST_CARD_WORDS)
        return undefined
      const entry = index.get<{ uid: string }>(
        'SELECT uid FROM skills WHERE slot = coalesce((SELECT skill_slot FROM cards WHERE slot = @slot), @slot)',
        { slot },
      )
      return entry && db.get<SkillRow>('SELECT * FROM sm_skills WHERE uid = ? AND NOT missing', entry.uid)
    }
    const kept = shortlist(relevance, rowAt, options)
    const standing = ({ score, row }: (typeof kept)[number]): number => score * (1 + NEAR_TIE * row.score)
    return kept
      .toSorted((a, b) => standing(b) - standing(a) || (a.row.id < b.row.id ? -1 : 1))
      .slice(0, options.limit)
      .map(({ slot, row: { uid, id, name, description, path } }, rank) => {
        const card = bestCard(index, relevance, uid)
        return {
          uid,
          id,
          // Skills that trade places trade confidences, so that confidence falls with rank.
          confidence: kept[rank]?.confidence ?? 0,
          name,
          description,
          path,
          words: wordsAt(slot),
          ...(card && { card: { slug: card.slug, title: card.title, path: card.path } }),
        }
      })
  })
  return matches ?? []
}
