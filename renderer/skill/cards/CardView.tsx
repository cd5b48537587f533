import { Archive, ArchiveRestore, Pencil } from 'lucide-react'
import { Fragment, useEffect, useRef, type ReactNode } from 'react'
import type { ListedCard } from '#shared/model/lessons.ts'
import { CARD_FIELDS, isManaged, type SkillSummary } from '#shared/model/skill.ts'
import { runChange } from '../../changes/change.tsx'
import { Button } from '../../components/Button.tsx'
import { Badge } from '../../components/layout.tsx'
import { Markdown } from '../../components/Markdown.tsx'
import { draftKey, useDrafts } from '../../data/drafts.ts'
import { t } from '../../text/language.ts'
import { CardEditor, startCardDraft } from './CardEditor.tsx'
import { Proof } from './Proof.tsx'

/** A skill in a tool's folder is adopted when its first card is saved. */
export const takesCards = ({ kind, missing }: SkillSummary) =>
  !missing && (isManaged(kind) || kind === 'found')

interface Props {
  skill: SkillSummary
  card: ListedCard
  /** The person has just asked for this card, so it is marked and brought into view. */
  opened?: boolean
  heading?: ReactNode
  menu?: ReactNode
  children?: ReactNode
}

/** A card, or its editor while it has a draft. */
export function CardView({ skill, card, opened, heading, menu, children }: Props) {
  const { slug, title, retired, extra } = card
  const key = draftKey(skill.path, 'cards', slug)
  const draft = useDrafts((drafts) => drafts[key])
  const article = useRef<HTMLElement>(null)
  useEffect(() => {
    if (opened) article.current?.scrollIntoView({ block: 'start' })
  }, [opened])

  if (draft)
    return <CardEditor skill={skill.id} draftKey={key} draft={draft} saved={card} heading={heading} />
  return (
    <article
      ref={article}
      className={`card stack tight ${retired ? 'retired' : ''} ${opened ? 'opened' : ''}`}
      aria-label={title}
      aria-current={opened || undefined}
    >
      <div className="row">
        <h3 className="grow">{title}</h3>
        {heading}
        {!retired && (
          <span className="hint" title={t('card.deliveredHint')}>
            {card.delivered > 0 ? t('card.delivered', { count: card.delivered }) : t('card.notDelivered')}
          </span>
        )}
        {retired && <Badge>{t('card.retired')}</Badge>}
        {takesCards(skill) && !retired && (
          <Button
            look="quiet"
            icon={Pencil}
            label={t('common.edit')}
            onClick={() => startCardDraft(key, card)}
          />
        )}
        {takesCards(skill) && (
          <Button
            look="quiet"
            icon={retired ? ArchiveRestore : Archive}
            label={retired ? t('common.restore') : t('card.retire')}
            onClick={() => runChange('cards.retire', { id: skill.id, slug, retired: !retired })}
          />
        )}
        {!retired && menu}
      </div>
      {!retired && (
        <>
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
          {extra && <Markdown text={extra} />}
          <Proof
            proof={card.proof}
            remedies={
              takesCards(skill) && (
                <>
                  <Button onClick={() => startCardDraft(key, card)}>{t('card.reword')}</Button>
                  {isManaged(skill.kind) && (
                    <Button onClick={() => runChange('cards.promote', { id: skill.id, slug })}>
                      {t('card.promote')}
                    </Button>
                  )}
                </>
              )
            }
          />
          {children}
        </>
      )}
    </article>
  )
}
