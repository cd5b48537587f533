import { useMemo } from 'react'
import type { SkillSummary } from '#shared/model/skill.ts'
import { isUiKey } from '#shared/ui-strings.ts'
import { usePresets, useToolName } from '../data/library.ts'
import { categoryName, sourceName } from '../text/format.ts'
import { t } from '../text/language.ts'
import { facetValues, type Facet, type FacetValues } from './arrange.ts'
import { ValueCounts } from './value-counts.ts'

/** For these facets. A Top N moves with each rating, which must not filter and group the list again for nothing. */
export function useFacetValues(facets: (Facet | '')[]): FacetValues {
  const all = usePresets()
  const presets = facets.includes('preset') ? all : undefined
  return useMemo(() => {
    const bySkill = new Map<string, string[]>()
    for (const { name, members } of presets ?? []) {
      for (const { id } of members) bySkill.set(id, [...(bySkill.get(id) ?? []), name])
    }
    return facetValues(bySkill)
  }, [presets])
}

/** The values that some skill has, in order. */
export function usePresentValues(facet: Facet, skills: SkillSummary[]): string[] {
  const presets = usePresets()
  const valuesOf = useFacetValues([])
  const counts = useMemo(
    () => new ValueCounts((skill: SkillSummary) => valuesOf(facet, skill)),
    [facet, valuesOf],
  )
  if (facet !== 'preset') return counts.among(skills)
  return presets.flatMap(({ name, members }) => (members.length > 0 ? name : [])).sort()
}

export function useFacetLabel(): (facet: Facet, value: string) => string {
  const toolName = useToolName()
  return (facet, value) => {
    const state = `state.${value}`
    if (value === '') return t('facet.none')
    if (facet === 'source') return sourceName(value)
    if (facet === 'category') return categoryName(value)
    if (facet === 'tool') return toolName(value)
    return facet === 'state' && isUiKey(state) ? t(state) : value
  }
}
