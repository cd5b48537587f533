import './lessons.css'
import { StickyNote } from 'lucide-react'
import { Button } from '../components/Button.tsx'
import { showCard } from '../data/navigation.ts'
import { t } from '../text/language.ts'
import { showAllCards, useFoundCards } from './all-cards.ts'

const SHOWN = 3

/** The cards that Library's search finds. */
export function CardHits({ search }: { search: string }) {
  const cards = useFoundCards(search).data ?? []
  if (cards.length === 0) return null
  return (
    <section className="card-hits row" aria-label={t('tab.cards')}>
      <span className="muted">{t('card.hits')}</span>
      {cards.slice(0, SHOWN).map(({ skill, path, title }) => (
        <Button
          key={`${skill}/${path}`}
          className="hit"
          icon={StickyNote}
          onClick={() => showCard(skill, path)}
        >
          <span className="clip">
            {title} <span className="muted">{skill}</span>
          </span>
        </Button>
      ))}
      {cards.length > SHOWN && (
        <Button look="link" onClick={() => showAllCards(search)}>
          {t('card.allHits', { count: cards.length })}
        </Button>
      )}
    </section>
  )
}
