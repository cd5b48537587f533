import { Archive, ArchiveRestore, Pencil, Plus, StickyNote } from 'lucide-react'
import { Fragment } from 'react'
import type { Lessons } from '#shared/model/lessons.ts'
import { CARD_FIELDS, type Card, type SkillDetail } from '#shared/model/skill.ts'
import { runChange } from '../../changes/change.tsx'
import { Button } from '../../components/Button.tsx'
import { Badge, EmptyState, Loaded } from '../../components/layout.tsx'
import { Markdown } from '../../components/Markdown.tsx'
import { Notice } from '../../components/Notice.tsx'
import { Paged } from '../../components/Paged.tsx'
import { draftItems, draftKey, useDrafts } from '../../data/drafts.ts'
import { useQuery } from '../../data/query.ts'
import { CardMenu } from '../../lessons/CardMenu.tsx'
import { Jot } from '../../lessons/Jot.tsx'
import { Occasions } from '../../lessons/Occasions.tsx'
import { TeachAgents } from '../../lessons/TeachAgents.tsx'
import { WaitingNotes } from '../../lessons/WaitingNotes.tsx'
import { PointerButtons } from '../../review/decisions.tsx'
import { t } from '../../text/language.ts'
import { isEditable, ReadOnlyNotice } from '../ReadOnlyNotice.tsx'
import { OpenZone } from '../Zone.tsx'
import { CardEditor, startCardDraft } from './CardEditor.tsx'

function CardView({ skill, card, lessons }: { skill: SkillDetail; card: Card; lessons?: Lessons }) {
  const { slug, title, retired, extra } = card
  return (
    <article className={retired ? 'card retired stack tight' : 'card stack tight'} aria-label={title}>
      <div className="row">
        <h3 className="grow">{title}</h3>
        {retired && <Badge>{t('card.retired')}</Badge>}
        {isEditable(skill) && !retired && (
          <Button
            look="quiet"
            icon={Pencil}
            label={t('common.edit')}
            onClick={() => startCardDraft(draftKey(skill.path, 'cards', slug), card)}
          />
        )}
        {isEditable(skill) && (
          <Button
            look="quiet"
            icon={retired ? ArchiveRestore : Archive}
            label={retired ? t('common.restore') : t('card.retire')}
            onClick={() => runChange('cards.retire', { id: skill.id, slug, retired: !retired })}
          />
        )}
        {isEditable(skill) && !retired && <CardMenu skill={skill} card={card} />}
      </div>
      {!retired && (
        <dl className="facts">
          {CARD_FIELDS.filter((field) => card[field]).map((field) => (
            <Fragment key={field}>
              <dt>{t(`card.${field}`)}</dt>
              <dd>
                <Markdown text={card[field]} />
              </dd>
            </Fragment>
          ))}
        </dl>
      )}
      {!retired && extra && <Markdown text={extra} />}
      {!retired && lessons && isEditable(skill) && <Occasions skill={skill} card={card} lessons={lessons} />}
    </article>
  )
}

function Cards({ skill, cards }: { skill: SkillDetail; cards: Card[] }) {
  const drafts = useDrafts()
  const lessons = useQuery('lessons.list', { id: skill.id })
  const needsPointer = useQuery('review.list', {}).data?.some(
    (item) => item.kind === 'pointer' && item.skill === skill.id,
  )
  const editorFor = (slug: string, saved?: Card) => {
    const key = draftKey(skill.path, 'cards', slug)
    return (
      drafts[key] && (
        <CardEditor key={key} skill={skill.id} draftKey={key} draft={drafts[key]} saved={saved} />
      )
    )
  }
  // A new card, or a draft whose card was deleted outside.
  const unsaved = draftItems(Object.keys(drafts), draftKey(skill.path, 'cards')).filter(
    (slug) => !cards.some((card) => card.slug === slug),
  )

  return (
    <div className="scroll padded stack cards">
      {needsPointer && <Notice action={<PointerButtons id={skill.id} />}>{t('review.pointer')}</Notice>}
      {unsaved.map((slug) => editorFor(slug))}
      {isEditable(skill) && (
        <Loaded answer={lessons}>
          {({ notes }) => <WaitingNotes skill={skill} cards={cards} notes={notes} />}
        </Loaded>
      )}
      <Paged items={cards.toSorted((a, b) => Number(a.retired) - Number(b.retired))} size={20}>
        {(card) =>
          editorFor(card.slug, card) ?? (
            <CardView key={card.path} skill={skill} card={card} lessons={lessons.data} />
          )
        }
      </Paged>
      {cards.length + unsaved.length === 0 && !lessons.data?.notes.length && (
        <EmptyState icon={StickyNote} title={t('card.empty')} hint={t('card.emptyHint')} />
      )}
      {isEditable(skill) && <TeachAgents />}
    </div>
  )
}

export function CardsTab({ skill }: { skill: SkillDetail }) {
  const cards = useQuery('cards.list', { id: skill.id })
  const newKey = draftKey(skill.path, 'cards')
  const adding = useDrafts((drafts) => newKey in drafts)
  return (
    <>
      <div className="zone-bar stack tight">
        <OpenZone hint={t('zone.openHint')}>
          {isEditable(skill) && (
            <Button icon={Plus} disabled={adding} onClick={() => startCardDraft(newKey)}>
              {t('card.new')}
            </Button>
          )}
        </OpenZone>
        <ReadOnlyNotice skill={skill} />
        {isEditable(skill) && <Jot skill={skill} />}
      </div>
      {!skill.missing && <Loaded answer={cards}>{(loaded) => <Cards skill={skill} cards={loaded} />}</Loaded>}
    </>
  )
}
