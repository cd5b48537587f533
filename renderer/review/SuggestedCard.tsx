import { useState } from 'react'
import type { LessonSighting, SuggestedLesson } from '#shared/model/learning.ts'
import { CARD_FIELDS, type CardContent } from '#shared/model/skill.ts'
import { searchSkills } from '#shared/search.ts'
import { runChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { TextField } from '../components/fields.tsx'
import { useSkills, useToolName } from '../data/library.ts'
import { CardFields, isComplete } from '../skill/cards/CardFields.tsx'
import { takesCards } from '../skill/cards/CardView.tsx'
import { dotted, formatDate } from '../text/format.ts'
import { t } from '../text/language.ts'
import { askModelToDraft } from './DraftDialog.tsx'
import { ReviewCard } from './ReviewCard.tsx'

const SKILLS_SUGGESTED = 12

function Sighting({ tool, at, project, quotes }: LessonSighting) {
  const toolName = useToolName()
  return (
    <figure className="sighting">
      <figcaption className="hint">{dotted(formatDate(at), toolName(tool), project)}</figcaption>
      <dl>
        {quotes.map(({ of, text }, index) => (
          <div key={index}>
            <dt className="hint">{t(`learn.quote.${of}`)}</dt>
            <dd>{of === 'person' || of === 'agent' ? text : <code>{text}</code>}</dd>
          </div>
        ))}
      </dl>
    </figure>
  )
}

/** An edit stays in memory, because words from a transcript are stored only once they are kept. */
export function SuggestedCard({ suggestion }: { suggestion: SuggestedLesson }) {
  const { key, kind, skillIs, occasions, evidence } = suggestion
  const [edited, setEdited] = useState<CardContent>()
  const [typed, setTyped] = useState<string>()
  const [allShown, setAllShown] = useState(false)
  const skills = useSkills().filter(takesCards)
  const card = edited ?? suggestion.card
  const id = typed?.trim() ?? suggestion.skill

  const keep = () => runChange('learning.keep', { key, id, card })

  return (
    <ReviewCard
      item={{ kind: 'proposal', skill: suggestion.skill }}
      title={t(`learn.${kind}`)}
      hint={dotted(t('learn.seen', { count: occasions }), t(`learn.skillIs.${skillIs}`))}
      decision={
        <>
          <Button onClick={() => runChange('learning.dismiss', { key })}>{t('learn.dismiss')}</Button>
          {!edited && <Button onClick={() => setEdited(card)}>{t('common.edit')}</Button>}
          <Button look="primary" disabled={!id || !isComplete(card)} onClick={keep}>
            {t('learn.keep')}
          </Button>
        </>
      }
    >
      {edited ? (
        <>
          <TextField
            label={t('card.skill')}
            suggestions={searchSkills(skills, id)
              .slice(0, SKILLS_SUGGESTED)
              .map((skill) => skill.id)}
            value={typed ?? id}
            onChange={setTyped}
          />
          <CardFields card={edited} onChange={setEdited} />
        </>
      ) : (
        <div className="suggested-card">
          <b>{card.title}</b>
          <dl>
            {CARD_FIELDS.filter((field) => card[field]).map((field) => (
              <div key={field}>
                <dt className="hint">{t(`card.${field}`)}</dt>
                <dd>{card[field]}</dd>
              </div>
            ))}
          </dl>
        </div>
      )}
      {evidence.slice(0, allShown ? undefined : 1).map((sighting, index) => (
        <Sighting key={index} {...sighting} />
      ))}
      <div className="row">
        {evidence.length > 1 && !allShown && (
          <Button look="link" onClick={() => setAllShown(true)}>
            {t('learn.moreEvidence')}
          </Button>
        )}
        <Button look="link" onClick={() => askModelToDraft(key, setEdited)}>
          {t('learn.draft')}…
        </Button>
      </div>
    </ReviewCard>
  )
}
