import { useState } from 'react'
import { findPrinciples, replacePrinciple } from '#shared/principles.ts'
import { runChange } from '../../changes/change.tsx'
import { Dialog } from '../../components/Dialog.tsx'
import { openDialog } from '../../components/dialogs.ts'
import { Checkbox, Choice, TextField } from '../../components/fields.tsx'
import { Notice } from '../../components/Notice.tsx'
import { t } from '../../text/language.ts'
import { CardFields, EMPTY_CARD, isComplete } from '../cards/CardFields.tsx'

const TITLE_LENGTH = 80

interface Props {
  skill: string
  refusal: string
  text: string
  onEdit: (text: string) => void
}

/** The two ways back under the limit. Both edit the draft, which is then reviewed like any other change. */
function CapDialog({ skill, refusal, text, onEdit }: Props) {
  const principles = findPrinciples(text)
  const [way, setWay] = useState<'merge' | 'demote'>('merge')
  const [picked, setPicked] = useState<number[]>([])
  const [merged, setMerged] = useState('')
  const [card, setCard] = useState(EMPTY_CARD)
  const needed = way === 'merge' ? 2 : 1
  const chosenOf = (indexes: number[]) => principles.filter((_, index) => indexes.includes(index))
  const [first, second] = chosenOf(picked)

  const pick = (indexes: number[]) => {
    const wording = chosenOf(indexes)
      .map((principle) => principle.text)
      .join(' ')
    setPicked(indexes)
    setMerged(wording)
    setCard({ ...card, title: wording.slice(0, TITLE_LENGTH), solution: wording, source: 'SKILL.md' })
  }

  const submit = async () => {
    if (!first) return null
    if (second) {
      // The later principle is removed first, so that the earlier one's line numbers still hold.
      const withoutSecond = replacePrinciple(text, second, null)
      return onEdit(replacePrinciple(withoutSecond, first, merged.trim().replaceAll(/\s*\n\s*/g, ' ')))
    }
    return (await runChange('cards.add', { id: skill, card })) && onEdit(replacePrinciple(text, first, null))
  }

  return (
    <Dialog
      wide
      title={t('cap.title')}
      submitLabel={way === 'merge' ? t('cap.merge') : t('cap.demote')}
      canSubmit={picked.length === needed && (way === 'merge' ? merged.trim() !== '' : isComplete(card))}
      onSubmit={submit}
    >
      <Notice tone="warning">{refusal}</Notice>
      <Choice
        label={t('cap.way')}
        value={way}
        options={[
          { value: 'merge', label: t('cap.mergeTwo') },
          { value: 'demote', label: t('cap.demoteOne') },
        ]}
        onChange={(chosen) => {
          setWay(chosen)
          pick([])
        }}
      />
      <div className="box choices">
        {principles.map((principle, index) => (
          <Checkbox
            key={index}
            label={principle.text}
            checked={picked.includes(index)}
            onChange={(on) =>
              pick(on ? [...picked, index].slice(-needed) : picked.filter((other) => other !== index))
            }
          />
        ))}
      </div>
      {way === 'merge' && second && (
        <TextField multiline label={t('cap.merged')} value={merged} onChange={setMerged} />
      )}
      {way === 'demote' && first && <CardFields card={card} onChange={setCard} />}
    </Dialog>
  )
}

export const offerToShorten = (props: Props) => openDialog(() => <CapDialog {...props} />)
