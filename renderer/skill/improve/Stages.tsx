import { Check, Circle, CircleHelp, LoaderCircle, Minus, Pause, TriangleAlert, X } from 'lucide-react'
import { STAGES, type OptimizeRun } from '#shared/model/optimize.ts'
import { t } from '../../text/language.ts'
import { stageState } from './stage-state.ts'

const ICONS = {
  waiting: Circle,
  running: LoaderCircle,
  paused: Pause,
  done: Check,
  failed: X,
  error: TriangleAlert,
  inconclusive: CircleHelp,
  skipped: Minus,
}

/** Without a run, it shows the stages that a run would go through. */
export function Stages({ run }: { run?: OptimizeRun }) {
  return (
    <ol className="stages" aria-label={t('improve.stages')}>
      {STAGES.map((stage) => {
        const state = run ? stageState(run, stage) : 'waiting'
        const Icon = ICONS[state]
        return (
          <li
            key={stage}
            data-state={state}
            aria-current={state === 'running' ? 'step' : undefined}
            title={t(`improve.stageHint.${stage}`)}
          >
            <Icon />
            <b>{t(`improve.stage.${stage}`)}</b>
            {run && <span className="hint">{t(`improve.state.${state}`)}</span>}
          </li>
        )
      })}
    </ol>
  )
}
