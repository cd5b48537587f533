import type { Edge } from '#shared/model/graph.ts'

export interface Linked {
  id: string
  /** How many skills it has an edge with. */
  links: number
}

export interface Group {
  hub: string
  /** The hub first, then the best linked. */
  members: Linked[]
}

const bestLinkedFirst = (a: Linked, b: Linked): number => b.links - a.links || (a.id < b.id ? -1 : 1)

/**
 * Each skill follows its best linked neighbour until none is better linked, and joins that one's group. Connected
 * components would not do: a few stray mentions join most of a library into one.
 */
export function arrange(edges: Edge[]): { skills: Linked[]; groups: Group[] } {
  const neighbours = new Map<string, Set<string>>()
  for (const { from, to } of edges) {
    neighbours.set(from, (neighbours.get(from) ?? new Set<string>()).add(to))
    neighbours.set(to, (neighbours.get(to) ?? new Set<string>()).add(from))
  }
  const skills = [...neighbours].map(([id, others]) => ({ id, links: others.size })).sort(bestLinkedFirst)

  const hubs = new Map<string, string>()
  for (const { id } of skills) {
    // Better linked skills come first, so each skill gets the hub of its best linked neighbour.
    for (const other of [id, ...(neighbours.get(id) ?? [])])
      if (!hubs.has(other)) hubs.set(other, hubs.get(id) ?? id)
  }
  const groups = [...Map.groupBy(skills, ({ id }) => hubs.get(id) ?? id)]
    .map(([hub, members]) => ({ hub, members }))
    .sort((a, b) => b.members.length - a.members.length)
  return { skills, groups }
}
