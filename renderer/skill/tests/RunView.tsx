import type { TestRun } from '#shared/model/testing.ts'
import { Notices } from '../../changes/PlanParts.tsx'
import { Paged } from '../../components/Paged.tsx'
import { Section } from '../../components/layout.tsx'
import { useToolName } from '../../data/library.ts'
import { dotted, formatMoment, formatSeconds } from '../../text/format.ts'
import { t } from '../../text/language.ts'
import { BenchmarkResults, isFlag } from './BenchmarkResults.tsx'
import { CaseResults } from './CaseResults.tsx'
import { Fold, VerdictBadge } from './parts.tsx'
import { TriggerResults } from './TriggerResults.tsx'
import { costText } from './wording.ts'

/** When it ran, on what, and what it cost. */
function Facts({ run }: { run: TestRun }) {
  const toolName = useToolName()
  return (
    <span className="hint">
      {dotted(
        formatMoment(run.at),
        run.iteration !== null && t('tests.iteration', { iteration: run.iteration }),
        run.layer === 'behavior' && run.mode !== 'agent' && t(`tests.mode.${run.mode}`),
        run.layer !== 'trigger' && run.agent && toolName(run.agent),
        run.model ?? (run.layer === 'trigger' && t('tests.offline')),
        formatSeconds(run.seconds),
        costText(run.cost),
      )}
    </span>
  )
}

function Results({ run }: { run: TestRun }) {
  return (
    <>
      {run.layer === 'trigger' && <TriggerResults run={run} />}
      {run.layer === 'behavior' && <CaseResults results={run.results} />}
      {run.layer === 'benchmark' && <BenchmarkResults run={run} />}
      <Notices notices={run.notices.filter((said) => !isFlag(said))} />
    </>
  )
}

export function RunView({ run, outdated }: { run: TestRun; outdated: boolean }) {
  return (
    <>
      <div className="row">
        <VerdictBadge verdict={run.verdict} />
        <div className="grow">
          <Facts run={run} />
          {outdated && <span className="hint outdated">{t('tests.outdated')}</span>}
        </div>
      </div>
      <Results key={run.at} run={run} />
    </>
  )
}

export function PastRuns({ runs }: { runs: TestRun[] }) {
  if (runs.length === 0) return null
  return (
    <Section title={t('tests.past')}>
      <ul className="box divided">
        <Paged items={runs} size={5}>
          {(run, index) => (
            <Fold
              key={runs.length - index}
              label={t(`tests.layer.${run.layer}`)}
              summary={
                <>
                  <VerdictBadge verdict={run.verdict} />
                  <span className="grow">
                    <b>{t(`tests.layer.${run.layer}`)}</b>
                    <Facts run={run} />
                  </span>
                </>
              }
            >
              <Results run={run} />
            </Fold>
          )}
        </Paged>
      </ul>
    </Section>
  )
}
