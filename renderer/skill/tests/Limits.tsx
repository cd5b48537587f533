import { TextField } from '../../components/fields.tsx'
import { t } from '../../text/language.ts'

/** As typed. What is left empty keeps its default, and the plan says what is wrong with the rest. */
export const NO_LIMITS = { threshold: '', judge: '', maxTurns: '', maxSeconds: '', cases: '' }
type Limits = typeof NO_LIMITS

const numberIn = (text: string) => (text.trim() === '' ? undefined : Number(text))

export function limitOptions({ threshold, judge, maxTurns, maxSeconds, cases }: Limits) {
  const ids = cases.split(/[,，]/).flatMap((id) => id.trim() || [])
  return {
    threshold: numberIn(threshold),
    judge: judge.trim() || undefined,
    maxTurns: numberIn(maxTurns),
    maxSeconds: numberIn(maxSeconds),
    cases: ids.length > 0 ? ids : undefined,
  }
}

interface Props {
  names: readonly (keyof Limits)[]
  value: Limits
  onChange: (value: Limits) => void
}

export function LimitFields({ names, value, onChange }: Props) {
  return (
    <details className="limits">
      <summary>{t('tests.moreOptions')}</summary>
      <div>
        {names.map((name) => (
          <TextField
            key={name}
            label={t(`tests.limit.${name}`)}
            value={value[name]}
            onChange={(text) => onChange({ ...value, [name]: text })}
          />
        ))}
      </div>
    </details>
  )
}
