import { create } from 'zustand'
import type { Column, Facet, Sort } from './arrange.ts'

interface LibraryView {
  search: string
  filters: Partial<Record<Facet, string>>
  /** The ids that another screen asked to show. */
  only: ReadonlySet<string> | null
  group: Facet | ''
  sort: Sort
  checked: ReadonlySet<string>
}

export const isByRank = ({ column, descending }: Sort) => column === 'rank' && !descending

/** Kept outside the screen, so that it is as it was left on coming back. */
export const useView = create<LibraryView>(() => ({
  search: '',
  filters: {},
  only: null,
  group: '',
  sort: { column: 'rank', descending: false },
  checked: new Set(),
}))

export const clearFilters = () => useView.setState({ search: '', filters: {}, only: null })
export const showOnly = (ids: string[]) => useView.setState({ search: '', filters: {}, only: new Set(ids) })
export const checkOnly = (ids: string[]) => useView.setState({ checked: new Set(ids) })

export function check(ids: string[], on: boolean): void {
  useView.setState(({ checked }) => ({
    checked: on ? checked.union(new Set(ids)) : checked.difference(new Set(ids)),
  }))
}

export function sortBy(column: Column): void {
  useView.setState(({ sort }) => ({
    sort: {
      column,
      descending: sort.column === column ? !sort.descending : column !== 'rank' && column !== 'name',
    },
  }))
}
