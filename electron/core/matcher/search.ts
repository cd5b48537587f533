import type { Match } from '#shared/model/agents.ts'
import type { Database } from '../storage/database.ts'
import type { SkillRow } from '../storage/rows.ts'
import { numbersIn, readIndex, type IndexPaths } from './index-file.ts'
import { bucketOf, inBody, inDescription, inName, slotOf } from './postings.ts'
import { Tokeniser } from './tokens.ts'

export interface SearchOptions {
  limit: number
  minConfidence: number
  accept?: (row: SkillRow) => boolean
}

/** Best first. Empty when nothing fits, or there is no index yet. */
export function searchSkills(
  { db, paths }: { db: Database; paths: IndexPaths },
  text: string,
  { limit, minConfidence, accept = () => true }: SearchOptions,
): (Match & { uid: string })[] {
  const terms = new Map<number, { weight: number; word: string }>()
  new Tokeniser().read(text.slice(0, 6000), (term, kind, word) =>
    terms.set(term, { weight: kind === 'word' ? 1 : 0.3, word }),
  )
  return (
    readIndex(paths, (index) => {
      const totals = index.get<{ skills: number; lengths: Uint8Array }>('SELECT * FROM totals')
      if (!totals) return []
      const lengths = numbersIn(totals.lengths)
      const found = new Map<number, { score: number; words: string[] }>()
      for (const [term, { weight, word }] of terms) {
        const row = index.get<{ postings: Uint8Array }>(
          'SELECT postings FROM buckets WHERE bucket = ?',
          bucketOf(term),
        )
        const postings = row
          ? numbersIn(row.postings).filter((_, at, all) => at % 2 === 1 && all[at - 1] === term)
          : []
        const rarity = Math.log((totals.skills + 50) / (postings.length + 1)) / Math.log(totals.skills + 50)
        for (const posting of postings) {
          const slot = slotOf(posting)
          const count =
            4 * inName(posting) +
            2 * inDescription(posting) +
            inBody(posting) / (1 + (lengths[3 * slot + 2] ?? 0) / 400)
          const skill = found.get(slot) ?? { score: 0, words: [] }
          found.set(slot, skill)
          skill.score += (weight * rarity * count) / (count + 2)
          if (weight === 1 && count >= 2) skill.words.push(word)
        }
      }
      const matches: (Match & { uid: string })[] = []
      for (const [slot, { score, words }] of [...found].sort((a, b) => b[1].score - a[1].score)) {
        const confidence = 1 - Math.exp((-2.5 * score) / Math.sqrt(terms.size))
        if (confidence < minConfidence || matches.length === limit) break
        const uid = index.get<{ uid: string }>('SELECT uid FROM skills WHERE slot = ?', slot)?.uid ?? ''
        const row = db.get<SkillRow>('SELECT * FROM sm_skills WHERE uid = ? AND NOT missing', uid)
        if (row && accept(row))
          matches.push({
            uid,
            id: row.id,
            confidence,
            name: row.name,
            description: row.description,
            path: row.path,
            words: words.slice(0, 5),
          })
      }
      return matches
    }) ?? []
  )
}
