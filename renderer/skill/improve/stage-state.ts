import { STAGES, type Comparison, type OptimizeRun, type Stage } from '#shared/model/optimize.ts'

type Result = 'done' | 'failed' | 'error' | 'inconclusive'

function worstOf(comparisons: Comparison[]): Result | null {
  if (comparisons.some(({ verdict }) => verdict === 'fail')) return 'failed'
  if (comparisons.some(({ verdict }) => verdict === 'error')) return 'error'
  if (comparisons.some(({ verdict }) => verdict === 'inconclusive')) return 'inconclusive'
  return comparisons.length > 0 ? 'done' : null
}

/** `null` if the stage has left nothing in the run. */
function resultOf(run: OptimizeRun, stage: Stage): Result | null {
  const { rounds, regression, state } = run
  const comparisons = regression?.comparisons ?? []
  switch (stage) {
    case 'evaluate':
      return rounds[0]?.evaluation ? 'done' : null
    case 'optimise':
      return rounds.length > 1 ? 'done' : null
    case 'lint':
      if (regression) return regression.lint.length > 0 ? 'failed' : 'done'
      return run.stage === 'regress' ? 'done' : null
    case 'regress':
      return worstOf(comparisons.filter(({ layer }) => layer !== 'real'))
    case 'real':
      return worstOf(comparisons.filter(({ layer }) => layer === 'real'))
    case 'report':
      return state === 'ended' ? 'done' : null
  }
}

export function stageState(run: OptimizeRun, stage: Stage) {
  if (stage === run.stage && run.state !== 'ended') return run.state
  if (stage === run.stage && stage !== 'report' && run.ending === 'error') return 'error'
  const passedBy = run.state === 'ended' || STAGES.indexOf(stage) < STAGES.indexOf(run.stage)
  return resultOf(run, stage) ?? (passedBy || (stage === 'real' && !run.agent) ? 'skipped' : 'waiting')
}
