import type { Message } from '#shared/messages.ts'
import type { Suggestion } from '#shared/model/fit.ts'
import { byUse, type UseSection } from '#shared/model/listing.ts'
import { isManaged, type SkillSummary } from '#shared/model/skill.ts'
import { hasUpdate } from '../sources/update.ts'

export const COLUMNS = ['rank', 'name', 'score', 'uses', 'lastUsed', 'tokens', 'tools'] as const
export type Column = (typeof COLUMNS)[number]

export const FACETS = ['source', 'category', 'tag', 'preset', 'tool', 'state'] as const
export type Facet = (typeof FACETS)[number]

export interface Sort {
  column: Column
  descending: boolean
}

/** The values a skill has for one facet. Filtering and grouping both read them. */
export type FacetValues = (facet: Facet, skill: SkillSummary) => string[]

type Section = UseSection | 'fits' | 'related' | 'weak'

export type Row =
  /** `why` says what makes an unused skill fit. */
  | { kind: 'skill'; skill: SkillSummary; why?: Message }
  | { kind: 'group'; value: string; count: number }
  | { kind: 'section'; section: Section; count: number }

function statesOf(skill: SkillSummary): string[] {
  const states: string[] = [skill.kind]
  if (isManaged(skill.kind)) states.push(skill.protection)
  if (skill.missing) states.push('missing')
  if (skill.held) states.push('held')
  if (hasUpdate(skill.update)) states.push('outdated')
  if (skill.pinned) states.push('pinned')
  if (skill.project) states.push('project')
  if (skill.findingCount > 0) states.push('findings')
  if (skill.lastUsed === null && skill.signals.usage.raw !== null) states.push('unused')
  return states
}

const NONE: string[] = []

export function facetValues(presetsBySkill: Map<string, string[]>): FacetValues {
  const readers: Record<Facet, (skill: SkillSummary) => string[]> = {
    source: ({ source }) => (source ? [source] : NONE),
    category: ({ category }) => [category],
    tag: ({ tags }) => tags,
    preset: ({ id }) => presetsBySkill.get(id) ?? NONE,
    tool: ({ tools }) => tools,
    state: statesOf,
  }
  return (facet, skill) => readers[facet](skill)
}

const collator = new Intl.Collator(undefined, { numeric: true })
const by = (measure: (skill: SkillSummary) => number) => (a: SkillSummary, b: SkillSummary) =>
  measure(a) - measure(b)

const ORDERS = {
  name: (a: SkillSummary, b: SkillSummary) => collator.compare(a.id, b.id),
  score: by(({ score }) => score),
  uses: by(({ signals }) => signals.usage.raw ?? 0),
  lastUsed: by(({ lastUsed }) => lastUsed ?? 0),
  tokens: by(({ listingTokens }) => listingTokens),
  tools: by(({ tools }) => tools.length),
}

/** `ranked` is best first, and ties keep that order. */
export function sortSkills(ranked: SkillSummary[], { column, descending }: Sort): SkillSummary[] {
  if (column === 'rank') return descending ? ranked.toReversed() : ranked
  const order = ORDERS[column]
  return ranked.toSorted((a, b) => (descending ? order(b, a) : order(a, b)))
}

const toRow = (skill: SkillSummary): Row => ({ kind: 'skill', skill })

const headed = (section: Section, rows: Row[]): Row[] =>
  rows.toSpliced(0, 0, { kind: 'section', section, count: rows.length })

/** `flat` is many times slower on long lists. */
const joined = (lists: Row[][]): Row[] => ([] as Row[]).concat(...lists)

/** The skills in use, then the unused ones that fit, best first, then the rest. One section alone needs no heading. */
export function sectionRows(skills: SkillSummary[], suggestions: Suggestion[]): Row[] {
  const suggested = new Set(suggestions.map(({ id }) => id))
  const others = suggested.size > 0 ? skills.filter(({ id }) => !suggested.has(id)) : skills
  const found = others.length < skills.length ? skills.filter(({ id }) => suggested.has(id)) : []
  const byId = new Map(found.map((skill) => [skill.id, skill]))
  const fitting = suggestions.flatMap(({ id, said }): Row | [] => {
    const skill = byId.get(id)
    byId.delete(id)
    return skill ? { kind: 'skill', skill, why: said } : []
  })
  const sections = byUse(others).map(({ section, skills: members }) => headed(section, members.map(toRow)))
  if (fitting.length === 0) return sections.length < 2 ? skills.map(toRow) : joined(sections)
  const first = sections[0]?.[0]
  const afterInUse = Number(first?.kind === 'section' && first.section === 'inUse')
  return joined(sections.toSpliced(afterInUse, 0, headed('fits', fitting)))
}

export const rowsUnder = (section: Section, skills: SkillSummary[]): Row[] =>
  skills.length > 0 ? headed(section, skills.map(toRow)) : []

/** A skill with two values is in both groups. Those with none come last, under `''`. */
export function groupRows(skills: SkillSummary[], facet: Facet | '', valuesOf: FacetValues): Row[] {
  if (!facet) return skills.map(toRow)
  const groups = new Map<string, SkillSummary[]>()
  for (const skill of skills) {
    const values = valuesOf(facet, skill)
    for (const value of values.length > 0 ? values : ['']) {
      const group = groups.get(value)
      if (group) group.push(skill)
      else groups.set(value, [skill])
    }
  }
  return [...groups]
    .sort(([a], [b]) => Number(a === '') - Number(b === ''))
    .flatMap(([value, group]): Row[] => [{ kind: 'group', value, count: group.length }, ...group.map(toRow)])
}
