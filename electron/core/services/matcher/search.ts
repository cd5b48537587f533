// A hook imports this on every prompt, so it must not lead to zod, yaml or the rest of the core.
import type { Match } from '#shared/model/agents.ts'
import type { Database } from '#core/foundation/db/database.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { Dictionary } from '#core/services/dictionary/dictionary.ts'
import { candidates, type Candidate } from './candidates.ts'
import { readIndex, type CardEntry, type IndexPaths } from './index-file.ts'
import { readQuery, wordsOf } from './query.ts'
import { Relevance } from './relevance.ts'
import { slotsOf } from './slots.ts'
import { hasUnspaced } from './tokens.ts'

export interface SearchOptions {
  limit: number
  minConfidence: number
  /** With fewer matches than this, the next closest make up the number, marked as weak. */
  closest?: number
  /** Ranks only these skills, by id, as if there were no others. */
  among?: string[] | undefined
  accept?: (row: SkillRow) => boolean
  /** Nobody is searching, so a card that shares only a word or two with the text counts for nothing. */
  unasked?: true
  /** Leaves out the skills with less than this share of the best score. */
  minShare?: number
  /** By slot: how close each skill is to the text in meaning. */
  closenessIn?: (index: Database, relevance: Relevance) => Float64Array
}

export type Found = Match & Pick<Candidate, 'fit' | 'share'> & { uid: string }

export const toMatch = ({ uid: _uid, fit: _fit, share: _share, ...match }: Found): Match => match

/** A skill's own score, from 0 to 1, adds at most this share to its relevance. */
const NEAR_TIE = 0.03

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
  ranked: Iterable<Candidate>,
  rowAt: (slot: number) => SkillRow | undefined,
  { limit, minConfidence, closest = 0, minShare = 0, unasked, accept = () => true }: SearchOptions,
): (Candidate & { row: SkillRow })[] {
  const kept: (Candidate & { row: SkillRow })[] = []
  const seen = new Set<string>()
  for (const candidate of ranked) {
    const scoreToBeat = kept[limit - 1]?.score ?? 0
    if (candidate.score * (1 + NEAR_TIE) < scoreToBeat || candidate.share < minShare) break
    if (candidate.confidence < minConfidence && kept.length >= closest) break
    const row = rowAt(candidate.slot)
    // A skill is listed once, for the best of its own text and its cards.
    if (!row || seen.has(row.uid)) continue
    seen.add(row.uid)
    // A few places on a shortlist should not go to copies of one skill.
    const isSpare = unasked || candidate.confidence < minConfidence
    if (isSpare && kept.some((each) => each.row.name === row.name)) continue
    if (accept(row)) kept.push({ ...candidate, row })
  }
  return kept
}

/** Best first. Empty when nothing fits, or there is no index yet. */
export function searchSkills(
  { db, paths, programs }: { db: Database; paths: IndexPaths; programs: string },
  text: string,
  options: SearchOptions,
): Found[] {
  const query = readQuery(text, new Dictionary(programs))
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
    const closeness = options.closenessIn?.(index, relevance)
    const kept = shortlist(
      candidates(relevance, closeness, options.among && slotsOf(db, index, options.among)),
      rowAt,
      options,
    )
    const standing = ({ score, row }: (typeof kept)[number]): number => score * (1 + NEAR_TIE * row.score)
    return kept
      .toSorted((a, b) => standing(b) - standing(a) || (a.row.id < b.row.id ? -1 : 1))
      .slice(0, options.limit)
      .map(({ slot, row: { uid, id, name, description, path } }, rank) => {
        // Skills that trade places trade confidences, so that confidence falls with rank.
        const { confidence = 0, fit = 0, share = 0 } = kept[rank] ?? {}
        const card = bestCard(index, relevance, uid)
        return {
          uid,
          id,
          confidence,
          fit,
          share,
          name,
          description,
          path,
          words: wordsAt(slot),
          ...(confidence < options.minConfidence && { weak: true as const }),
          ...(card && { card: { slug: card.slug, title: card.title, path: card.path } }),
        }
      })
  })
  return matches ?? []
}
