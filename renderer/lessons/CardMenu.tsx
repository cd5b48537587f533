import { useState } from 'react'
import type { Card, SkillDetail } from '#shared/model/skill.ts'
import { previewChange, runChange } from '../changes/change.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { MoreButton } from '../components/MoreButton.tsx'
import { t } from '../text/language.ts'

interface Props {
  skill: SkillDetail
  card: Card
}

function ContradictDialog({ skill, card }: Props) {
  const [principle, setPrinciple] = useState(0)
  return (
    <Dialog
      title={t('notes.contradict')}
      submitLabel={t('notes.proposeRevision')}
      canSubmit={principle > 0}
      onSubmit={() => runChange('cards.contradict', { id: skill.id, slug: card.slug, principle })}
    >
      <p>{t('notes.contradictHint', { title: card.title })}</p>
      <div className="box choices" role="radiogroup" aria-label={t('notes.contradict')}>
        {skill.principles.map((text, index) => (
          <label key={index} className="check">
            <input
              type="radio"
              name="principle"
              checked={principle === index + 1}
              onChange={() => setPrinciple(index + 1)}
            />
            <span className="grow">{text}</span>
          </label>
        ))}
      </div>
    </Dialog>
  )
}

export function CardMenu({ skill, card }: Props) {
  const toCase = () =>
    previewChange('cards.toCase', { id: skill.id, slug: card.slug }, { submitLabel: t('common.add') })
  const contradict = () => openDialog(() => <ContradictDialog skill={skill} card={card} />)
  return (
    <MoreButton
      groups={[
        [
          { label: `${t('notes.toCase')}…`, run: toCase },
          {
            label: t('card.promote'),
            run: () => runChange('cards.promote', { id: skill.id, slug: card.slug }),
          },
          skill.principles.length > 0 && { label: `${t('notes.contradict')}…`, run: contradict },
        ],
      ]}
    />
  )
}
