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

export function SpendingFields({
  value,
  onChange,
}: {
  value: Spending
  onChange: (value: Spending) => void
}) {
  const { testModel, maxCostUsd } = useOverview().settings
  return (
    <div className="columns">
      <TextField
        label={t('tests.model')}
        placeholder={testModel ?? t('tests.noModelSet')}
        value={value.model}
        onChange={(model) => onChange({ ...value, model })}
      />
      <TextField
        label={t('tests.capField')}
        placeholder={String(maxCostUsd)}
        hint={spendingOptions(value) ? undefined : t('tests.capInvalid')}
        value={value.cap}
        onChange={(cap) => onChange({ ...value, cap })}
      />
    </div>
  )
}
