/**
 * How a tool has a skill, globally or in one project.
 * - `on`: from a folder of that place. `global`: in a project, from one of the tool's global folders.
 * - `typed-only`, `off`: it is there, but the tool's own settings hide it or switch it off.
 * - `unloadable`: it is there, but the tool skips it.
 */
export type Cell = 'on' | 'global' | 'typed-only' | 'off' | 'unloadable' | 'absent'

export interface MatrixColumn {
  tool: string
  toolName: string
  project: string | null
  /** In the order of `Matrix.skills`. */
  cells: Cell[]
}

export interface Matrix {
  /** Ids. */
  skills: string[]
  columns: MatrixColumn[]
}

export const isUsable = (cell: Cell): boolean => cell === 'on' || cell === 'global' || cell === 'typed-only'

/** Gives a skill's cells, one for each column. */
export function rowsOf({ skills, columns }: Matrix): (id: string) => Cell[] {
  const positions = new Map(skills.map((id, index) => [id, index]))
  return (id) => columns.map(({ cells }) => cells[positions.get(id) ?? -1] ?? 'absent')
}
