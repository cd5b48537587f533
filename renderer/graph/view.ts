import { create } from 'zustand'
import { EDGE_KINDS, type EdgeKind } from '#shared/model/graph.ts'
import { showScreen } from '../data/navigation.ts'

interface View {
  kinds: readonly EdgeKind[]
  /** The skill in the middle; without one, the groups are shown. */
  focus: string | null
}

export const useGraphView = create<View>(() => ({ kinds: EDGE_KINDS, focus: null }))

export const focusOn = (focus: string | null) => useGraphView.setState({ focus })

export function showInGraph(id: string): void {
  useGraphView.setState({ focus: id, kinds: EDGE_KINDS })
  showScreen('graph')
}
