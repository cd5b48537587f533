import './lessons.css'
import { useState } from 'react'
import { STRIKES, type Lessons } from '#shared/model/lessons.ts'
import type { Card, SkillDetail } from '#shared/model/skill.ts'
import { Button } from '../components/Button.tsx'
import { showScreen } from '../data/navigation.ts'
import { useQuery } from '../data/query.ts'
import { t } from '../text/language.ts'
import { NoteList } from './NoteList.tsx'

interface Props {
  skill: SkillDetail
  card: Card
  lessons: Lessons
}

/** How near a card is to becoming a principle, and the notes that brought it there. */
export function Occasions({ skill: { id }, card: { slug }, lessons }: Props) {
  const [open, setOpen] = useState(false)
  const count = Object.hasOwn(lessons.occasions, slug) ? (lessons.occasions[slug] ?? 0) : 0
  const notes = lessons.notes.filter(({ card }) => card === slug)
  const proposed = useQuery('review.list', { id }).data?.some(
    (item) =>
      item.kind === 'proposal' && item.evidence?.kind !== 'candidate' && item.evidence?.card.slug === slug,
  )
  return (
    <>
      <div className="row occasions">
        <span className="strikes" aria-hidden>
          {Array.from({ length: STRIKES }, (_, index) => (
            <i key={index} className={index < count ? 'struck' : undefined} />
          ))}
        </span>
        <span className="hint grow" title={t('notes.occasionsHint', { strikes: STRIKES })}>
          {t(count > STRIKES ? 'notes.manyOccasions' : 'notes.occasions', { count, strikes: STRIKES })}
        </span>
        {proposed && (
          <Button look="link" onClick={() => showScreen('review')}>
            {t('notes.proposed')}
          </Button>
        )}
        {notes.length > 0 && (
          <Button look="quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
            {t('notes.count', { count: notes.length })}
          </Button>
        )}
      </div>
      {open && <NoteList skill={id} notes={notes} />}
    </>
  )
}
