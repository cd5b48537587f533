import { CARD_FIELDS, type CardContent } from '#shared/model/skill.ts'
import { TextField } from '../../components/fields.tsx'
import { t } from '../../text/language.ts'

export const CARD_PARTS = ['title', ...CARD_FIELDS] as const

export const EMPTY_CARD: CardContent = {
  title: '',
  scenario: '',
  problem: '',
  rootCause: '',
  solution: '',
  antiPattern: '',
  source: '',
}

export const isComplete = (card: CardContent) => CARD_PARTS.every((part) => card[part].trim() !== '')

export function CardFields({ card, onChange }: { card: CardContent; onChange: (card: CardContent) => void }) {
  return (
    <div className="card-fields">
      {CARD_PARTS.map((part) => (
        <TextField
          key={part}
          multiline={part !== 'title'}
          label={t(`card.${part}`)}
          placeholder={t(`cardHint.${part}`)}
          value={card[part]}
          onChange={(value) => onChange({ ...card, [part]: value })}
        />
      ))}
    </div>
  )
}
