import type { Message } from '../messages.ts'

/** The strongest evidence first. The first three point from a skill to one that it depends on; the rest have no direction. */
export const EDGE_KINDS = ['declared', 'calls', 'names', 'competes', 'together'] as const
export type EdgeKind = (typeof EDGE_KINDS)[number]
export type DependencyKind = Exclude<EdgeKind, 'competes' | 'together'>

export const isDependency = (kind: EdgeKind): kind is DependencyKind =>
  kind !== 'competes' && kind !== 'together'

/** `from` and `to` are skills' ids. */
export interface Edge {
  from: string
  to: string
  kind: EdgeKind
}

/** Where one skill's text refers to another. */
export interface Quote {
  path: string
  line: number
  text: string
}

export type EvidencedEdge = Edge &
  (
    | { kind: DependencyKind; quote: Quote }
    | { kind: 'competes'; similarity: number }
    | { kind: 'together'; conversations: number }
  )

export interface Graph {
  /** How many skills there are, with or without an edge. */
  skills: number
  edges: Edge[]
}

/** What a skill says that it produces. */
export interface Contract {
  formats: string[]
  fields: string[]
  /** Its schemas and templates. */
  files: string[]
}

export interface Neighbourhood {
  id: string
  edges: EvidencedEdge[]
  /** `null` if it says nothing of its output. */
  contract: Contract | null
}

interface Dependent {
  id: string
  kind: DependencyKind
  quote: Quote
  /** Output fields that go or change their type, and that this skill's text has. */
  fields: string[]
}

export interface Impact {
  /** The skills that declare, call or name it, in that order. */
  dependents: Dependent[]
  /** A removal counts, if the skill has a contract. */
  contractChanged: boolean
  contractChanges: Message[]
}

export interface ImpactReport extends Impact {
  id: string
  /** The skills that reach it only through a chain of declarations and calls. */
  indirect: string[]
  /** Those that it competes with, or is used with. */
  nearby: EvidencedEdge[]
}

/** Whether a notice warns that a dependent skill may break. */
export const warnsOfImpact = ({ code }: Message): boolean => /^(?:impact|contract)\./.test(code)

export const otherEnd = ({ from, to }: Edge, id: string): string => (from === id ? to : from)

/** A skill's edges: from the skills that depend on it, to those that it depends on, and those with no direction. */
export const edgesAround = (id: string, edges: EvidencedEdge[]) => ({
  incoming: edges.filter(({ kind, to }) => isDependency(kind) && to === id),
  outgoing: edges.filter(({ kind, from }) => isDependency(kind) && from === id),
  nearby: edges.filter(({ kind }) => !isDependency(kind)),
})
