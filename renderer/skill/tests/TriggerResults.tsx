import { useState } from 'react'
import type { TriggerResult, TriggerRun } from '#shared/model/testing.ts'
import { hasUndecided } from '#shared/test-outcomes.ts'
import { Button } from '../../components/Button.tsx'
import { Paged } from '../../components/Paged.tsx'
import { formatNumber, percent } from '../../text/format.ts'
import { say, t } from '../../text/language.ts'
import { VerdictBadge } from './parts.tsx'

function outcome({ verdict, shouldTrigger, chosen, error }: TriggerResult): string {
  if (error) return say(error)
  if (verdict === 'inconclusive') return t('tests.undecided')
  if (verdict === 'pass') return shouldTrigger ? t('tests.triggered') : t('tests.stayedOut')
  if (!shouldTrigger) return t('tests.falseAlarm')
  return chosen === null ? t('tests.missed') : t('tests.stolen', { skill: chosen })
}

export function TriggerResults({ run }: { run: TriggerRun }) {
  const [showPassed, setShowPassed] = useState(false)
  const wrong = run.results.filter(({ verdict }) => verdict !== 'pass')
  const passed = run.results.filter(({ verdict }) => verdict === 'pass')
  const rate = (share: number | null) =>
    `${share !== null && share < 1 && hasUndecided(run) ? '≥ ' : ''}${percent(share)}`
  const figures = [
    ['precision', rate(run.precision)],
    ['recall', rate(run.recall)],
    ['misses', formatNumber(run.falseNegatives)],
    ['falseAlarms', formatNumber(run.falsePositives)],
  ] as const
  return (
    <>
      <dl className="figures box">
        {figures.map(([name, value]) => (
          <div key={name} title={t(`tests.${name}Hint`)}>
            <dt className="hint">{t(`tests.${name}`)}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <ul className="box divided">
        <Paged items={showPassed ? [...wrong, ...passed] : wrong} size={20}>
          {(result, index) => (
            <li key={index} className="row">
              <VerdictBadge verdict={result.verdict} />
              <span className="grow">
                {result.query}
                <span className="hint">{outcome(result)}</span>
              </span>
            </li>
          )}
        </Paged>
      </ul>
      <div className="row">
        <p className="hint grow">
          {t('tests.triggerTerms', { count: run.competitors, threshold: percent(run.threshold) })}
        </p>
        {passed.length > 0 && (
          <Button look="quiet" aria-expanded={showPassed} onClick={() => setShowPassed(!showPassed)}>
            {t('tests.passedCount', { count: passed.length })}
          </Button>
        )}
      </div>
    </>
  )
}
