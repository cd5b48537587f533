import { create } from 'zustand'
import type { Column, Facet, Sort } from './arrange.ts'

interface LibraryView {
  search: string
  filters: Partial<Record<Facet, string>>
  group: Facet | ''
  sort: Sort
  checked: ReadonlySet<string>
}

export const BY_RANK: Sort = { column: 'rank', descending: false }

/** Kept outside the screen, so that it is as it was left on coming back. */
export const useView = create<LibraryView>(() => ({
  search: '',
  filters: {},
  group: '',
  sort: BY_RANK,
  checked: new Set(),
}))

export const clearFilters = () => useView.setState({ search: '', filters: {} })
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
