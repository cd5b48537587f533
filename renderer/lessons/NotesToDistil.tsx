import './lessons.css'
import { Button } from '../components/Button.tsx'
import { Notice } from '../components/Notice.tsx'
import { Paged } from '../components/Paged.tsx'
import { showSkill } from '../data/navigation.ts'
import { useQuery } from '../data/query.ts'
import { t } from '../text/language.ts'

/** Agents jot notes on any skill, so one place leads to them all. */
export function NotesToDistil() {
  const waiting = useQuery('lessons.list', {}).data?.notes.filter(({ card }) => card === null) ?? []
  if (waiting.length === 0) return null
  return (
    <div className="page notes-to-distil">
      <Notice>
        <div className="row wrap">
          {t('notes.toDistil', { count: waiting.length })}
          <Paged items={[...new Set(waiting.map(({ skill }) => skill))]} size={8}>
            {(id) => (
              <Button key={id} look="link" onClick={() => showSkill(id, 'cards')}>
                {id}
              </Button>
            )}
          </Paged>
        </div>
      </Notice>
    </div>
  )
}
