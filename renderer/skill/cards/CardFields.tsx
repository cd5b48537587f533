import { Plus } from 'lucide-react'
import { useState } from 'react'
import { flushSync } from 'react-dom'
import { CARD_FIELDS, type CardContent } from '#shared/model/skill.ts'
import { Button } from '../../components/Button.tsx'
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

export const NEEDED_PARTS = ['title', 'solution'] as const
const DETAILS = CARD_FIELDS.filter((field) => field !== 'solution')

export const isComplete = (card: CardContent) => NEEDED_PARTS.every((part) => card[part].trim() !== '')

export function CardFields({ card, onChange }: { card: CardContent; onChange: (card: CardContent) => void }) {
  const [detailed, setDetailed] = useState(false)
  // Once shown, the details stay, even while they are being emptied.
  if (!detailed && DETAILS.some((part) => card[part])) setDetailed(true)
  return (
    <div className="card-fields">
      {[...NEEDED_PARTS, ...(detailed ? DETAILS : [])].map((part) => (
        <TextField
          key={part}
          multiline={part !== 'title'}
          label={t(`card.${part}`)}
          placeholder={t(`cardHint.${part}`)}
          value={card[part]}
          onChange={(value) => onChange({ ...card, [part]: value })}
        />
      ))}
      {!detailed && (
        <Button
          look="quiet"
          icon={Plus}
          onClick={({ currentTarget: { parentElement: form } }) => {
            flushSync(() => setDetailed(true))
            form?.querySelectorAll('textarea')[1]?.focus()
          }}
        >
          {t('card.addDetails')}
        </Button>
      )}
    </div>
  )
}
