import type { CheckedCards } from '#core/services/risks/checked-cards.ts'
import { readIndex, type IndexPaths } from './index-file.ts'

const MOST_SKILLS = 30

/** A skill's cards as they were when it was indexed. */
export function indexedCards(paths: IndexPaths, uid: string): CheckedCards | undefined {
  const sql = 'SELECT checked FROM checked_cards JOIN skills ON slot = skill_slot WHERE uid = ?'
  const row = readIndex(paths, (index) => index.get<{ checked: string }>(sql, uid))
  return row && (JSON.parse(row.checked) as CheckedCards)
}

/** The cards of the skills whose known errors have the most of these words. A word that few skills have counts more. */
export function cardsWithErrorWords(paths: IndexPaths, words: string[]): (CheckedCards & { uid: string })[] {
  const sql = `WITH hits AS (
      SELECT skill_slot, 1.0 / count(*) OVER (PARTITION BY word) AS weight FROM error_words
      WHERE word IN (SELECT value FROM json_each(?)))
    SELECT uid, checked FROM (SELECT skill_slot FROM hits GROUP BY 1 ORDER BY sum(weight) DESC LIMIT ${MOST_SKILLS})
    JOIN checked_cards USING (skill_slot) JOIN skills ON slot = skill_slot`
  const rows = readIndex(paths, (index) =>
    index.all<{ uid: string; checked: string }>(sql, JSON.stringify(words)),
  )
  return (rows ?? []).map(({ uid, checked }) => ({ uid, ...(JSON.parse(checked) as CheckedCards) }))
}
