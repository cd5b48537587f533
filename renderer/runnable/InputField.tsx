import { useId, type ChangeEvent } from 'react'
import type { ManifestInput } from '#shared/model/runnable.ts'
import { formatNumber } from '../text/format.ts'
import { t } from '../text/language.ts'
import { asText, choicesOf, initialText } from './form-values.ts'

const LIMITS = ['min', 'max', 'min_length', 'max_length'] as const

const rulesOf = (input: ManifestInput): string =>
  [
    t(`run.type.${input.type}`),
    input.required ? t('run.required') : t('run.optional'),
    ...LIMITS.flatMap((name) => {
      const limit = input[name]
      return limit === undefined ? [] : t(`run.limit.${name}`, { limit: formatNumber(limit) })
    }),
  ].join(' · ')

const choiceLabel = (choice: unknown): string =>
  typeof choice === 'boolean' ? t(choice ? 'run.yes' : 'run.no') : asText(choice)

interface Props {
  input: ManifestInput
  label: string
  text: string
  error: string | undefined
  onChange: (text: string) => void
}

export function InputField({ input, label, text, error, onChange }: Props) {
  const id = useId()
  const choices = choicesOf(input)
  const control = {
    id,
    value: text,
    'aria-required': input.required,
    'aria-invalid': error !== undefined,
    'aria-describedby': `${id}-about`,
    onChange: (event: ChangeEvent<{ value: string }>) => onChange(event.target.value),
  }
  const isNumber = input.type === 'integer' || input.type === 'number'
  const example = { array: '["a", "b"]', object: '{"key": "value"}' }[input.type as string]
  return (
    <div className="field">
      <div className="row">
        <label htmlFor={id}>{label}</label>
        <span className="hint">{rulesOf(input)}</span>
      </div>
      {choices ? (
        <select {...control}>
          {input.default === undefined && <option value="">{t('run.notSet')}</option>}
          {choices.map((choice, index) => (
            <option key={index} value={JSON.stringify(choice)}>
              {choiceLabel(choice)}
            </option>
          ))}
        </select>
      ) : isNumber ? (
        <input {...control} inputMode="decimal" placeholder={initialText(input)} />
      ) : (
        <textarea {...control} spellCheck={false} placeholder={example && (initialText(input) || example)} />
      )}
      <div id={`${id}-about`}>
        {error && (
          <p className="field-error" role="alert">
            {error}
          </p>
        )}
        {input.description && <p className="hint">{input.description}</p>}
      </div>
    </div>
  )
}
