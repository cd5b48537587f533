import { useMemo } from 'react'
import { create } from 'zustand'
import { searchCards } from '#shared/card-search.ts'
import { useNavigation } from '../data/navigation.ts'
import { useSteadyQuery } from '../data/query.ts'

/** Kept outside the view, so that it is as it was left on coming back. */
export const useCardsView = create(() => ({ search: '', retired: false }))

export function showAllCards(search = ''): void {
  useCardsView.setState({ search })
  useNavigation.setState({ screen: 'library', listed: 'cards' })
}

/** The cards of every skill that hold these words, best first. */
export function useFoundCards(search: string, retired = false) {
  const { data, error } = useSteadyQuery('cards.all', { retired })
  return { data: useMemo(() => data && searchCards(data, search), [data, search]), error }
}
