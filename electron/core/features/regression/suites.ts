import { withTestDefaults, type TestOptions } from '#shared/commands/testing.ts'
import { Refusal } from '#shared/errors.ts'
import type { BehaviorCase, TestAgent, TestPlan } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { isHeld, requireSkill } from '#core/kernel/skills/skills.ts'
import { impactOf } from '#core/services/graph/impact.ts'
import type { Budget } from '#core/services/models/budget.ts'
import { chooseModel } from '#core/services/models/choose.ts'
import { readBehaviorCases, selectCases } from '#core/features/testing/behavior/cases.ts'
import { requireSeen, unseenCases } from '#core/features/testing/behavior/seen.ts'
import { subjectOf, type Subject } from '#core/features/testing/common/subject.ts'

export interface RegressOptions {
  model?: string
  judge?: string
  agent?: TestAgent
  /** The digest of the third parties' cases that a person has seen. */
  seen?: string
}

/** A skill, and its behaviour cases. */
export interface Suite {
  owner: Subject
  cases: BehaviorCase[]
}

/** `model` stands in for the agent, so the real agent keeps its own. */
export const testOptionsFor = (
  { path }: Subject,
  { model, judge, agent }: RegressOptions,
  real: boolean,
): TestOptions =>
  withTestDefaults({ target: path, judge, ...(real ? { agent } : { model, simulated: true }) })

/** With no model to stand in for it, the real agent runs alone. */
export const simulates = (
  ctx: Context,
  budget: Budget,
  { model, real }: RegressOptions & { real?: boolean },
): boolean => !real || chooseModel(ctx, budget, model) !== undefined

function suiteOf(owner: Subject): Suite {
  const { cases, problems } = readBehaviorCases(owner)
  const isEmpty = cases.length + problems.length === 0
  return { owner, cases: isEmpty ? [] : selectCases(owner, testOptionsFor(owner, {}, false)) }
}

/** The skill's own suite, then those of the skills that depend on it. A suite may have no cases. */
export async function suitesOf(ctx: Context, subject: Subject): Promise<Suite[]> {
  const dependents = (subject.skill ? impactOf(ctx, subject.skill, 'removal').dependents : [])
    .map(({ id }) => requireSkill(ctx, id))
    // No agent is given a skill that is held, or two of one name.
    .filter((row) => !row.missing && !isHeld(row) && row.link_name !== subject.linkName)
  const suites = [suiteOf(subject)]
  for (const { id } of dependents) suites.push(suiteOf(await subjectOf(ctx, id)))
  return suites
}

function unseenBySuite(ctx: Context, suites: Suite[]) {
  return suites.flatMap(({ owner, cases }) => {
    const options = testOptionsFor(owner, {}, false)
    const unseen = unseenCases(ctx, owner, options, cases)
    return unseen ? [{ owner, unseen, options }] : []
  })
}

/** The third parties' cases of all the suites, under one digest. */
export function unseenIn(ctx: Context, suites: Suite[]): TestPlan['unseen'] {
  const all = unseenBySuite(ctx, suites).map(({ unseen }) => unseen)
  if (all.length < 2) return all[0] ?? null
  return { digest: hashOf(all.map(({ digest }) => digest).join()), cases: all.flatMap(({ cases }) => cases) }
}

/** Refuses unless a person has seen the cases `toRun`, and remembers that they have. `seen` is that of all `suites`. */
export function requireAllSeen(
  ctx: Context,
  suites: Suite[],
  seen: string | undefined,
  toRun: Suite[],
): void {
  const isSeen = unseenIn(ctx, suites)?.digest === seen
  for (const { owner, unseen, options } of unseenBySuite(ctx, toRun)) {
    if (!isSeen) throw new Refusal('behavior.unseen', { skill: owner.label })
    requireSeen(ctx, owner, { ...options, seen: unseen.digest }, unseen.cases)
  }
}
