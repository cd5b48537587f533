import { join } from 'node:path'
import type { TestOptions } from '#shared/commands/testing.ts'
import { message, type Message } from '#shared/messages.ts'
import type { BehaviorCase, CaseResult } from '#shared/model/testing.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Budget } from '#core/services/models/budget.ts'
import { newTempFolder, removingAfter } from '#core/foundation/disk/temp-folder.ts'
import { openRunner, type Runner } from '../behavior/runner.ts'
import type { Subject } from '../common/subject.ts'
import { sideFolder, type Side } from './sides.ts'

/** So many errors in a row mean that the set-up is broken, and that going on would only cost. */
const MAX_ERRORS_IN_A_ROW = 6

/** One run of a case on each side. A benchmark that stopped early may have only one of them. */
export interface Pair {
  testCase: BehaviorCase
  results: [CaseResult?, CaseResult?]
}

interface Progress {
  pairs: Pair[]
  model: string | null
  /** Why not everything ran. */
  stopped: Message | null
}

interface Design {
  subject: Subject
  options: TestOptions
  sides: [Side, Side]
  cases: BehaviorCase[]
  runner: Runner
  /** Where a real agent's output is kept. */
  folder: string
}

/** The sides alternate, and take turns to go first, so that drift and a warm cache favour neither. */
export async function runPairs(ctx: Context, budget: Budget, design: Design): Promise<Progress> {
  const { subject, options, sides, cases } = design
  let { runner } = design
  const progress: Progress = { pairs: [], model: null, stopped: null }

  /** All runs must use the model of the first one. An agent that can be told its model is told that one. */
  const onSameModel = (result: CaseResult): CaseResult => {
    if (result.verdict === 'error' || result.model === null) return result
    const { agent, model } = runner
    if (!progress.model && !model && agent && findClient(agent)?.tests?.takesReportedModel)
      runner = openRunner(ctx, subject, { ...options, agent, model: result.model }, budget)
    progress.model ??= result.model
    if (result.model === progress.model) return result
    const error = message('benchmark.otherModel', { model: result.model, pinned: progress.model })
    return { ...result, verdict: 'error', grades: [], error }
  }

  const total = 2 * cases.length * options.repeats
  let [done, errorsInARow] = [0, 0]
  const reasonToStop = (): Message | null => {
    if (budget.remainingUsd <= 0)
      return message('benchmark.stoppedAtCap', { done, total, usd: budget.maxUsd })
    if (errorsInARow < MAX_ERRORS_IN_A_ROW) return null
    return message('benchmark.stoppedOnErrors', { done, total, count: errorsInARow })
  }

  return removingAfter(newTempFolder(ctx.env), async (scratch) => {
    const folders = sides.map((side, index) => sideFolder(ctx, subject, side, join(scratch, String(index))))
    for (let repeat = 0; repeat < options.repeats; repeat++) {
      for (const [at, testCase] of cases.entries()) {
        const pair: Pair = { testCase, results: [] }
        progress.pairs.push(pair)
        for (const index of (repeat + at) % 2 === 0 ? [0, 1] : [1, 0]) {
          progress.stopped = reasonToStop()
          if (progress.stopped) return progress
          ctx.job.report('testing', done, total)
          await ctx.job.step('testing', done++, total)
          const saveIn = join(design.folder, index === 0 ? 'tested' : 'baseline', `run-${repeat + 1}`)
          const result = await runner.run(testCase, folders[index] ?? null, saveIn, sides[index]?.beside)
          pair.results[index] = onSameModel(result)
          errorsInARow = pair.results[index].verdict === 'error' ? errorsInARow + 1 : 0
        }
      }
    }
    return progress
  })
}
