import { mkdirSync, mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import type { TestRun } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { listIterations } from '#core/kernel/history/iterations.ts'
import type { Budget } from '#core/services/models/budget.ts'
import type { Subject } from './subject.ts'

/** A library skill's runs follow it wherever it moves. */
const subjectKey = ({ skill, path }: Pick<Subject, 'skill' | 'path'>): string => skill?.uid ?? path

export const liveIteration = (ctx: Context, { skill }: Subject): number | null =>
  (skill && listIterations(ctx, skill.uid).at(-1)?.iteration) ?? null

type Measured = Pick<TestRun, 'skill' | 'at' | 'iteration' | 'cost' | 'seconds'>

/** Starts the clock and the cost meter. The function that it returns stores the run, and returns it without secrets. */
export function beginRun<Run extends TestRun>(ctx: Context, subject: Subject, budget: Budget) {
  const [started, spent] = [performance.now(), budget.meter()]
  const began = { skill: subject.label, at: ctx.now(), iteration: liveIteration(ctx, subject) }
  return (found: Omit<Run, keyof Measured> & Partial<Measured>): Run => {
    const done = { ...began, cost: spent(), seconds: (performance.now() - started) / 1000, ...found } as Run
    const run = new SkillSecrets(ctx, subject.path).hide(done)
    const values = [subjectKey(subject), run.layer, subject.skill?.tree_hash ?? '', JSON.stringify(run)]
    ctx.db.write(() =>
      ctx.db.run('INSERT INTO sm_test_runs (subject, layer, tree_hash, run) VALUES (?, ?, ?, ?)', ...values),
    )
    return run
  }
}

/** Newest first. */
export const runsOf = (ctx: Context, subject: Pick<Subject, 'skill' | 'path'>): TestRun[] =>
  ctx.db
    .all<{ run: string }>(
      'SELECT run FROM sm_test_runs WHERE subject = ? ORDER BY id DESC',
      subjectKey(subject),
    )
    .map(({ run }) => JSON.parse(run) as TestRun)

/** A new folder, kept, for one run's reports and saved output. */
export function newRunFolder(ctx: Context, { linkName }: Subject): string {
  const parent = join(ctx.paths.state, 'tests', linkName)
  mkdirSync(parent, { recursive: true })
  return mkdtempSync(join(parent, `${new Date(ctx.now()).toISOString().slice(0, 19).replaceAll(':', '-')}-`))
}
