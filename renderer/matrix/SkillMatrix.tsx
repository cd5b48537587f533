import './matrix.css'
import { useDeferredValue, useMemo, useState } from 'react'
import { isUsable, rowsOf, type Matrix } from '#shared/model/matrix.ts'
import { searchSkills } from '#shared/search.ts'
import { Checkbox } from '../components/fields.tsx'
import { Loaded } from '../components/layout.tsx'
import { SearchBox } from '../components/SearchBox.tsx'
import { useSkills } from '../data/library.ts'
import { useQuery } from '../data/query.ts'
import { t } from '../text/language.ts'
import { CellMark, Grid } from './Grid.tsx'

const LEGEND = ['on', 'global', 'typed-only', 'off', 'unloadable'] as const

function Filtered({ matrix }: { matrix: Matrix }) {
  const skills = useSkills()
  const [typed, setTyped] = useState('')
  const search = useDeferredValue(typed)
  const cellsOf = useMemo(() => rowsOf(matrix), [matrix])
  // Fixed when the box is ticked, so that a row does not vanish under the pointer as its last cell goes off.
  const [idle, setIdle] = useState<Set<string> | null>(null)
  const shown = useMemo(
    () => searchSkills(idle ? skills.filter(({ id }) => !idle.has(id)) : skills, search),
    [skills, idle, search],
  )
  const hideIdle = (on: boolean) =>
    setIdle(on ? new Set(matrix.skills.filter((id) => !cellsOf(id).some(isUsable))) : null)

  return (
    <div className="matrix fill">
      <div className="row">
        <SearchBox label={t('action.search')} value={typed} onChange={setTyped} />
        <Checkbox label={t('matrix.onlyOn')} checked={idle !== null} onChange={hideIdle} />
        <span className="hint grow clip keys">{t('matrix.keys')}</span>
      </div>
      <Grid skills={shown} columns={matrix.columns} cellsOf={cellsOf} />
      {shown.length === 0 && <p className="muted padded">{t('matrix.none')}</p>}
      <ul className="row wrap hint legend">
        {LEGEND.map((cell) => (
          <li key={cell} className="row">
            <CellMark cell={cell} />
            {t(`cell.${cell}`)}
          </li>
        ))}
      </ul>
    </div>
  )
}

export function SkillMatrix() {
  return <Loaded answer={useQuery('targets.matrix', {})}>{(matrix) => <Filtered matrix={matrix} />}</Loaded>
}
