import { useState, type ReactNode } from 'react'
import { t } from '../text/language.ts'
import { searchSkills } from '#shared/search.ts'
import { Button } from './Button.tsx'
import { Checkbox, toggled } from './fields.tsx'
import { VirtualList } from './VirtualList.tsx'

interface Props<Skill> {
  skills: Skill[]
  chosen: string[]
  onChange: (chosen: string[]) => void
  note?: (skill: Skill) => ReactNode
}

export function SkillPicker<Skill extends { id: string; name: string; description: string }>({
  skills,
  chosen,
  onChange,
  note,
}: Props<Skill>) {
  const [search, setSearch] = useState('')
  const shown = searchSkills(skills, search)
  const picked = new Set(chosen)
  return (
    <div className="stack tight">
      <div className="row">
        <input
          type="search"
          className="grow"
          aria-label={t('action.search')}
          placeholder={t('action.search')}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        <span className="muted">{t('common.selected', { count: chosen.length })}</span>
        <Button onClick={() => onChange([...new Set([...chosen, ...shown.map(({ id }) => id)])])}>
          {t('picker.all')}
        </Button>
        <Button onClick={() => onChange([])}>{t('picker.none')}</Button>
      </div>
      {shown.length === 0 ? (
        <p className="muted">{t('picker.empty')}</p>
      ) : (
        <VirtualList label={t('picker.skills')} items={shown} rows={7}>
          {(skill) => (
            <>
              <Checkbox
                checked={picked.has(skill.id)}
                onChange={(on) => onChange(toggled(chosen, skill.id, on))}
                label={
                  <>
                    <b>{skill.name}</b> <span className="muted">{skill.description}</span>
                  </>
                }
              />
              {note?.(skill)}
            </>
          )}
        </VirtualList>
      )}
    </div>
  )
}
