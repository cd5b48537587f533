import './improve.css'
import { Sparkles } from 'lucide-react'
import { useEffect } from 'react'
import type { OptimizeRun } from '#shared/model/optimize.ts'
import type { SkillDetail } from '#shared/model/skill.ts'
import { Button } from '../../components/Button.tsx'
import { Loaded, Section } from '../../components/layout.tsx'
import { Notice } from '../../components/Notice.tsx'
import { Paged } from '../../components/Paged.tsx'
import { refresh, useQuery } from '../../data/query.ts'
import { t } from '../../text/language.ts'
import { Trials } from '../../trials/Trials.tsx'
import { Fold } from '../tests/parts.tsx'
import { Failure, Working } from '../Working.tsx'
import { setActivity, useActivity } from './activity.ts'
import { PatrolSection } from './Patrol.tsx'
import { Pipeline, RunSummary } from './Pipeline.tsx'
import { Stages } from './Stages.tsx'
import { askToOptimize } from './StartDialog.tsx'

const ALIVE_POLL_MS = 2000

/** A process that is killed writes nothing, so only asking again shows that its run has paused. */
function RunningElsewhere({ id }: { id: string }) {
  useEffect(() => {
    const timer = setInterval(() => void refresh('optimize.list', { id }), ALIVE_POLL_MS)
    return () => clearInterval(timer)
  }, [id])
  return <Notice>{t('improve.elsewhere')}</Notice>
}

function Runs({ runs, busy }: { runs: OptimizeRun[]; busy: boolean }) {
  const shown = runs.find(({ state }) => state === 'running') ?? runs[0]
  const others = runs.filter((run) => run !== shown)
  return (
    <>
      <section key={shown?.id} className="stack" aria-label={t('improve.pipeline')}>
        {shown ? (
          <>
            <div className="row">
              <RunSummary run={shown} />
            </div>
            <Pipeline run={shown} busy={busy} />
          </>
        ) : (
          <>
            <Stages />
            <p className="box padded muted">{t('improve.empty')}</p>
          </>
        )}
      </section>
      {others.length > 0 && (
        <Section title={t('tests.past')}>
          <ul className="box divided">
            <Paged items={others} size={5}>
              {(run) => (
                <Fold
                  key={run.id}
                  label={t('improve.run', { run: run.id })}
                  summary={<RunSummary run={run} />}
                >
                  <Pipeline run={run} busy={busy} />
                </Fold>
              )}
            </Paged>
          </ul>
        </Section>
      )}
    </>
  )
}

export function ImproveTab({ skill }: { skill: SkillDetail }) {
  const { id } = skill
  const { running, error } = useActivity(id)
  const runs = useQuery('optimize.list', { id })
  const live = runs.data?.find(({ state }) => state === 'running')
  const busy = Boolean(running ?? live)
  return (
    <>
      <div className="tests-bar">
        <div className="row">
          <p className="hint grow">{t('improve.intro')}</p>
          <Button look="primary" icon={Sparkles} disabled={busy} onClick={() => askToOptimize(skill)}>
            {t('improve.optimise')}…
          </Button>
        </div>
        <div className="stack tight test-status" aria-live="polite">
          {running && (
            <Working job={running.job} title={t(`improve.stageHint.${live?.stage ?? 'evaluate'}`)} />
          )}
          {live && !running && <RunningElsewhere id={id} />}
          <Failure error={error} onDismiss={() => setActivity(id, { error: undefined })} />
        </div>
      </div>
      <div className="scroll padded stack loose tests">
        <Loaded answer={runs}>{(loaded) => <Runs runs={loaded} busy={busy} />}</Loaded>
        <Trials skill={id} />
        <PatrolSection id={id} />
      </div>
    </>
  )
}
