import { withTestDefaults, type TestOptions } from '#shared/commands/testing.ts'
import type { BehaviorCase, TestAgent, TestPlan } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { isHeld, requireSkill } from '#core/kernel/skills/skills.ts'
import { impactOf } from '#core/services/graph/impact.ts'
import { judgeName } from '#core/services/models/choose.ts'
import { readBehaviorCases, selectCases } from '#core/features/testing/behavior/cases.ts'
import { requireSeen, unseenCases, unseenRefusal } from '#core/features/testing/behavior/seen.ts'
import { distinct } from '#core/features/testing/common/plans.ts'
import { subjectOf, type Subject } from '#core/features/testing/common/subject.ts'

export interface RegressOptions {
  model?: string
  judge?: string
  /** Set if the cases are also to run on a real agent. */
  agent?: TestAgent
  /** The digest of the third parties' cases that a person has seen. */
  seen?: string
}

/** A skill, and its behaviour cases. */
export interface Suite {
  owner: Subject
  cases: BehaviorCase[]
}

/** `model` simulates the agent, so the real agent keeps its own model. */
export function testOptionsFor(
  ctx: Context,
  { path }: Subject,
  options: RegressOptions,
  real: boolean,
): TestOptions {
  const performer = real ? { agent: options.agent } : { model: options.model, simulated: true }
  return withTestDefaults({ target: path, judge: judgeName(ctx, options), ...performer })
}

/** With no model to simulate it, the real agent runs alone. */
export const simulates = (ctx: Context, { model, agent }: RegressOptions): boolean =>
  !agent || Boolean(model ?? readSettings(ctx).testModel)

function suiteOf(owner: Subject): Suite {
  const { cases, problems } = readBehaviorCases(owner)
  const isEmpty = cases.length + problems.length === 0
  return { owner, cases: isEmpty ? [] : selectCases(owner, withTestDefaults({ target: owner.path })) }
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

function unseenBySuite(ctx: Context, suites: Suite[], { agent }: RegressOptions) {
  const options = { agent, simulated: !agent }
  return suites.flatMap(({ owner, cases }) => {
    const unseen = unseenCases(ctx, owner, options, cases)
    return unseen ? [{ owner, unseen, options }] : []
  })
}

/** The cases of all the suites that a person must see first, under one digest. */
export function unseenIn(ctx: Context, suites: Suite[], options: RegressOptions): TestPlan['unseen'] {
  const all = unseenBySuite(ctx, suites, options).map(({ unseen }) => unseen)
  const [first] = all
  if (!first || all.length < 2) return first ?? null
  return {
    ...first,
    ...(all.some(({ isThirdParty }) => isThirdParty) && { isThirdParty: true }),
    powers: distinct(all.flatMap(({ powers }) => powers)),
    code: all.flatMap(({ code }) => code),
    digest: hashOf(all.map(({ digest }) => digest).join()),
    cases: all.flatMap(({ cases }) => cases),
  }
}

/** Refuses unless a person has seen the cases `toRun`, and remembers that they have. `seen` covers all `suites`. */
export function requireAllSeen(ctx: Context, suites: Suite[], given: RegressOptions, toRun: Suite[]): void {
  const isSeen = unseenIn(ctx, suites, given)?.digest === given.seen
  for (const { owner, unseen, options } of unseenBySuite(ctx, toRun, given)) {
    if (!isSeen) throw unseenRefusal(owner, unseen)
    requireSeen(ctx, owner, { ...options, seen: unseen.digest }, unseen.cases)
  }
}
