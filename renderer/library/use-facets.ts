import { useMemo } from 'react'
import { isUiKey } from '#shared/ui-strings.ts'
import { usePresets, useToolName } from '../data/library.ts'
import { categoryName, sourceName } from '../text/format.ts'
import { t } from '../text/language.ts'
import { facetValues, type Facet, type FacetValues } from './arrange.ts'

export function useFacetValues(): FacetValues {
  const presets = usePresets()
  return useMemo(() => {
    const bySkill = new Map<string, string[]>()
    for (const { name, members } of presets) {
      for (const { id } of members) bySkill.set(id, [...(bySkill.get(id) ?? []), name])
    }
    return facetValues(bySkill)
  }, [presets])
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
