import { X } from 'lucide-react'
import type { SkillSummary } from '#shared/model/skill.ts'
import { searchSkills } from '#shared/search.ts'
import { Button } from '../components/Button.tsx'
import { Select } from '../components/fields.tsx'
import { Badge } from '../components/layout.tsx'
import { SearchBox } from '../components/SearchBox.tsx'
import { prepareSearch } from '../match/use-found.ts'
import { t } from '../text/language.ts'
import { FACETS, type Facet } from './arrange.ts'
import { TABLE_ID } from './SkillTable.tsx'
import { useFacetLabel, usePresentValues } from './use-facets.ts'
import { clearFilters, useView } from './view.ts'

export const SEARCH_ID = 'skill-search'

function Filter({ facet, skills }: { facet: Facet; skills: SkillSummary[] }) {
  const chosen = useView(({ filters }) => filters[facet] ?? '')
  const labelOf = useFacetLabel()
  const present = usePresentValues(facet, skills)
  const values = chosen && !present.includes(chosen) ? [chosen, ...present] : present
  if (values.length === 0) return null
  return (
    <Select
      className={chosen ? 'filter active' : 'filter'}
      label={t(`facet.${facet}`)}
      value={chosen}
      options={[
        { value: '', label: chosen ? t('facet.any') : t(`facet.${facet}`) },
        ...values.map((value) => ({ value, label: labelOf(facet, value) })),
      ]}
      onChange={(value) => useView.setState(({ filters }) => ({ filters: { ...filters, [facet]: value } }))}
    />
  )
}

export function Toolbar({ skills }: { skills: SkillSummary[] }) {
  const { search, filters, only, group } = useView()
  return (
    <div className="toolbar">
      <SearchBox
        id={SEARCH_ID}
        label={t('action.search')}
        value={search}
        onChange={(typed) => useView.setState({ search: typed })}
        onFocus={() => {
          prepareSearch()
          requestIdleCallback(() => searchSkills.prepare(skills))
        }}
        onKeyDown={({ key, nativeEvent }) => {
          if ((key === 'ArrowDown' || key === 'Enter') && !nativeEvent.isComposing)
            document.getElementById(TABLE_ID)?.focus()
        }}
      />
      {FACETS.map((facet) => (
        <Filter key={facet} facet={facet} skills={skills} />
      ))}
      {only && <Badge tone="accent">{t('library.only', { count: only.size })}</Badge>}
      {(only !== null || Object.values(filters).some(Boolean)) && (
        <Button look="quiet" icon={X} label={t('library.clearFilters')} onClick={clearFilters} />
      )}
      <Select<Facet | ''>
        className={group ? 'filter active last' : 'filter last'}
        label={t('library.group')}
        value={group}
        options={[
          { value: '', label: t('library.noGroups') },
          ...FACETS.map((value) => ({ value, label: t('library.groupBy', { facet: t(`facet.${value}`) }) })),
        ]}
        onChange={(value) => useView.setState({ group: value })}
      />
    </div>
  )
}
