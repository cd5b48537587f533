import './review.css'
import type { CaseComparison, Comparison, Regression } from '#shared/model/optimize.ts'
import { comparisonTitle, gainSaid, notableCases, passShare, wasLinted } from '#shared/regression-words.ts'
import { Notices } from '../changes/PlanParts.tsx'
import { Badge } from '../components/layout.tsx'
import { Paged } from '../components/Paged.tsx'
import { VerdictBadge } from '../skill/tests/parts.tsx'
import { percent } from '../text/format.ts'
import { say, t } from '../text/language.ts'

function Shares({ current, candidate, worse }: Omit<CaseComparison, 'case'>) {
  return (
    <span className={`shares ${worse ? 'worse' : ''}`}>
      {percent(current)} → {percent(candidate)}
    </span>
  )
}

function Layer({ comparison }: { comparison: Comparison }) {
  const { verdict, cases, error } = comparison
  return (
    <li className="stack tight">
      <div className="row">
        <span className="grow">{say(comparisonTitle(comparison))}</span>
        {cases.length > 0 && (
          <Shares current={passShare(cases, 'current')} candidate={passShare(cases, 'candidate')} />
        )}
        <VerdictBadge verdict={verdict} />
      </div>
      {error && <p className="hint">{say(error)}</p>}
      <Paged items={notableCases(cases)} size={5}>
        {({ case: name, ...shares }, index) => (
          <div key={index} className="row hint compared-case">
            <Shares {...shares} />
            <span className="grow">{name}</span>
            {shares.worse && <Badge tone="danger">{t('check.worse')}</Badge>}
          </div>
        )}
      </Paged>
    </li>
  )
}

export function RegressionView({ regression }: { regression: Regression }) {
  const { verdict, lint, comparisons, gain, notices } = regression
  return (
    <>
      <ul className="box divided regression" aria-label={t('check.results')}>
        <li className="row">
          <div className="grow">
            <b>{t('check.results')}</b>
            <span className="hint">{gain ? say(gainSaid(gain)) : t('check.resultsHint')}</span>
          </div>
          {verdict === 'untested' ? (
            <Badge tone="warning">{t('check.untested')}</Badge>
          ) : (
            <VerdictBadge verdict={verdict} />
          )}
        </li>
        {wasLinted(regression) && (
          <li className="stack tight">
            <div className="row">
              <span className="grow">{t('check.lint')}</span>
              <VerdictBadge verdict={lint.length > 0 ? 'fail' : 'pass'} />
            </div>
            {lint.map(({ line, said }, index) => (
              <p key={index} className="hint">
                {t('check.lintLine', { line, said: say(said) })}
              </p>
            ))}
          </li>
        )}
        {comparisons.map((comparison, index) => (
          <Layer key={index} comparison={comparison} />
        ))}
      </ul>
      <Notices notices={notices} />
    </>
  )
}
