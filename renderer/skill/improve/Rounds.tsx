import {
  DIMENSIONS,
  POINTS_EACH,
  type Evaluation,
  type OptimizeRun,
  type Regression,
} from '#shared/model/optimize.ts'
import { passedBy } from '#shared/regression-words.ts'
import { Diffs } from '../../components/Diff.tsx'
import { Badge } from '../../components/layout.tsx'
import { percent } from '../../text/format.ts'
import { say, t } from '../../text/language.ts'
import { Fold, VerdictBadge } from '../tests/parts.tsx'

const roundName = (index: number) =>
  index === 0 ? t('improve.current') : t('improve.round', { round: index })

function Scores({ rounds, best }: Pick<OptimizeRun, 'rounds' | 'best'>) {
  return (
    <table className="round-scores" aria-label={t('improve.scores')}>
      <thead>
        <tr>
          <th scope="col">{t('improve.version')}</th>
          {DIMENSIONS.map((dimension) => (
            <th key={dimension} scope="col">
              {t(`improve.dimension.${dimension}`)}
            </th>
          ))}
          <th scope="col">{t('improve.total')}</th>
        </tr>
      </thead>
      <tbody>
        {rounds.map(({ evaluation, threshold, discarded }, index) => (
          <tr key={index}>
            <th scope="row">
              {roundName(index)} {index === best && <Badge tone="accent">{t('improve.best')}</Badge>}
            </th>
            {DIMENSIONS.map((dimension) => (
              <td key={dimension}>
                {evaluation?.scores[dimension] ?? '–'}
                <progress aria-hidden value={evaluation?.scores[dimension] ?? 0} max={POINTS_EACH} />
              </td>
            ))}
            <td>
              <b>{evaluation?.total ?? '–'}</b>{' '}
              <span className="muted">
                {discarded ? t('improve.thrownOut') : t('improve.needs', { threshold })}
              </span>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  )
}

function Feedback({ evaluation: { feedback } }: { evaluation: Evaluation }) {
  if (feedback.length === 0) return <p className="muted">{t('improve.nothingWrong')}</p>
  return (
    <ul className="analysis">
      {feedback.map(({ dimension, text }, index) => (
        <li key={index}>
          <b>{t(`improve.dimension.${dimension}`)}</b> {text}
        </li>
      ))}
    </ul>
  )
}

function Passed({ tests }: { tests: Regression }) {
  const [live, candidate] = [passedBy(tests, 'current'), passedBy(tests, 'candidate')]
  return (
    <span className="hint">
      {live !== null &&
        candidate !== null &&
        `${t('improve.passed')} ${percent(live)} → ${percent(candidate)} `}
      {tests.verdict === 'fail' && <VerdictBadge verdict="fail" />}
    </span>
  )
}

export function Rounds({ run: { rounds, best, evaluator } }: { run: OptimizeRun }) {
  if (!rounds[0]?.evaluation) return null
  return (
    <>
      <div>
        <Scores rounds={rounds} best={best} />
        <p className="hint">{t('improve.opinion', { evaluator, points: POINTS_EACH })}</p>
      </div>
      <ul className="box divided">
        {rounds.map(({ summary, diff, evaluation, discarded, tests }, index) => {
          const leads = index === (best ?? 0)
          return (
            <Fold
              key={`${index} ${leads}`}
              label={roundName(index)}
              startsOpen={leads}
              summary={
                <span className="grow">
                  <b>{roundName(index)}</b> <span className="muted">{summary}</span>
                  {tests && <Passed tests={tests} />}
                  {discarded && (
                    <span className="hint">{t('improve.discarded', { why: say(discarded) })}</span>
                  )}
                </span>
              }
            >
              {diff && <Diffs diffs={[diff]} />}
              {evaluation && <Feedback evaluation={evaluation} />}
            </Fold>
          )
        })}
      </ul>
    </>
  )
}
