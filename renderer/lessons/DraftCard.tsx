import { NOT_RECORDED, recorded, type CardDraft, type Note } from '#shared/model/lessons.ts'
import type { Card, CardContent, SkillDetail } from '#shared/model/skill.ts'
import { runChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Select, TextField } from '../components/fields.tsx'
import { Badge } from '../components/layout.tsx'
import { CardFields, EMPTY_CARD } from '../skill/cards/CardFields.tsx'
import { t } from '../text/language.ts'
import type { EditedDraft } from './distilled.ts'
import { NoteList } from './NoteList.tsx'

const NONE = ''

/** A note may tell only of a problem, so its card may say that the solution is not known. */
const withGapNamed = (card: CardContent): CardContent => ({
  ...card,
  solution: card.solution.trim() || NOT_RECORDED[/\p{sc=Han}/u.test(card.title) ? 'zh' : 'en'],
})

interface Props {
  skill: SkillDetail
  cards: Card[]
  draft: EditedDraft
  /** Those of the draft's notes that still wait. */
  notes: Note[]
  onChange: (draft: EditedDraft) => void
  onSaved: () => void
}

export function DraftCard({ skill, cards, draft, notes, onChange, onSaved }: Props) {
  const { into, contradicts, principle } = draft
  const isNew = typeof into !== 'string'
  const problem = notes[0]?.text ?? ''
  const written = isNew ? into : (draft.setAside ?? { ...EMPTY_CARD, problem })
  const ready =
    !isNew || [into.title, recorded(into.solution) + into.problem].every((text) => text.trim() !== '')
  const principles = new Set([...skill.principles, ...(contradicts ? [contradicts] : [])])

  const save = async () => {
    const saved: CardDraft = {
      skill: skill.id,
      notes: notes.map(({ id }) => id),
      into: isNew ? withGapNamed(into) : into,
      contradicts,
      principle: principle?.trim() || null,
    }
    if (await runChange('lessons.save', { drafts: [saved] })) onSaved()
  }

  return (
    <section className="card editing stack" aria-label={t('distill.draftOf', { note: problem })}>
      <div className="row">
        <Badge tone="accent">{t('distill.draft')}</Badge>
        <Select
          className="grow"
          label={t('distill.into')}
          value={isNew ? NONE : into}
          options={[
            { value: NONE, label: t('card.new') },
            ...cards
              .filter(({ slug, retired }) => !retired || slug === into)
              .map(({ slug, title }) => ({ value: slug, label: t('notes.mark', { title }) })),
          ]}
          onChange={(slug) => onChange({ ...draft, into: slug || written, setAside: written })}
        />
      </div>
      <NoteList skill={skill.id} notes={notes} />
      {isNew && (
        <CardFields
          card={{ ...into, solution: recorded(into.solution) }}
          onChange={(card) => onChange({ ...draft, into: card })}
        />
      )}
      <TextField
        label={t('distill.principle')}
        placeholder={t('distill.principleHint')}
        value={principle ?? ''}
        onChange={(text) => onChange({ ...draft, principle: text })}
      />
      {principles.size > 0 && (
        <label className="field">
          <b className="caption">{t('notes.contradict')}</b>
          <Select
            label={t('notes.contradict')}
            value={contradicts ?? NONE}
            options={[
              { value: NONE, label: t('distill.noContradiction') },
              ...[...principles].map((text) => ({ value: text, label: text })),
            ]}
            onChange={(text) => onChange({ ...draft, contradicts: text || null })}
          />
        </label>
      )}
      <div className="row">
        <span className="hint grow">{isNew && t(ready ? 'distill.gaps' : 'distill.needsParts')}</span>
        <Button look="primary" disabled={!ready} onClick={save}>
          {t('common.save')}
        </Button>
      </div>
    </section>
  )
}
