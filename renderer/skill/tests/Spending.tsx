import { TextField } from '../../components/fields.tsx'
import { useOverview } from '../../data/library.ts'
import { t } from '../../text/language.ts'

/** As typed. What is left empty comes from the settings. */
export interface Spending {
  model: string
  cap: string
}

export const AS_IN_SETTINGS: Spending = { model: '', cap: '' }

/** `null` while the cap is not an amount. */
export function spendingOptions({ model, cap }: Spending) {
  const maxCostUsd = cap.trim() === '' ? undefined : Number(cap)
  if (maxCostUsd !== undefined && !(maxCostUsd > 0 && Number.isFinite(maxCostUsd))) return null
  return { model: model.trim() || undefined, maxCostUsd }
}

interface CapProps {
  value: string
  /** What holds if it is left empty, where that is not the cap in the settings. */
  placeholder?: string
  onChange: (cap: string) => void
}

export function CapField({ value, placeholder, onChange }: CapProps) {
  const { maxCostUsd } = useOverview().settings
  return (
    <TextField
      label={t('tests.capField')}
      placeholder={placeholder ?? String(maxCostUsd)}
      hint={spendingOptions({ ...AS_IN_SETTINGS, cap: value }) ? undefined : t('tests.capInvalid')}
      value={value}
      onChange={onChange}
    />
  )
}

export function SpendingFields({
  value,
  onChange,
}: {
  value: Spending
  onChange: (value: Spending) => void
}) {
  const { testModel } = useOverview().settings
  return (
    <div className="columns">
      <TextField
        label={t('tests.model')}
        placeholder={testModel ?? t('tests.noModelSet')}
        value={value.model}
        onChange={(model) => onChange({ ...value, model })}
      />
      <CapField value={value.cap} onChange={(cap) => onChange({ ...value, cap })} />
    </div>
  )
}
