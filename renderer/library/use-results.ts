import { useMemo } from 'react'
import type { SkillSummary } from '#shared/model/skill.ts'
import { furtherResults } from '#shared/search-results.ts'
import { searchSkills } from '#shared/search.ts'
import { useFound } from '../match/use-found.ts'
import { isByRank, useView } from './view.ts'

/**
 * The skills that the search finds among the filtered ones. The `first` hold the typed words, and are there at once.
 * The others arrive later and go below them, so that no row moves.
 */
export function useResults(filtered: SkillSummary[], total: number, isWhole: boolean) {
  const { search, filters, only, sort } = useView()
  const scope = useMemo(() => JSON.stringify([filters, only && [...only], isWhole]), [filters, only, isWhole])
  const answer = useFound(search, scope, () =>
    filtered.length < total ? filtered.map(({ id }) => id) : undefined,
  )
  const found = answer.data
  const failed = answer.error !== undefined
  const results = useMemo(() => {
    // A column that the person sorts by counts for more than how well a skill matches.
    const inOrder = (matches: SkillSummary[]) => {
      if (isByRank(sort)) return matches
      const matching = new Set(matches)
      return filtered.filter((skill) => matching.has(skill))
    }
    const shown = searchSkills(filtered, search, !failed)
    if (!found || !search.trim()) return { first: inOrder(shown), related: [], weak: [] }
    const { related, weak } = furtherResults(filtered, {
      shown,
      withWords: searchSkills(filtered, search),
      found,
    })
    const [first, next] = shown.length > 0 ? [shown, related] : [related, []]
    return { first: inOrder(first), related: inOrder(next), weak: inOrder(weak) }
  }, [filtered, search, sort, found, failed])
  return { ...results, isLooking: !found && !failed, error: answer.error }
}
