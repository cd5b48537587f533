import { message, type Message, type MessageCode } from '#shared/messages.ts'
import type { TestPlan } from '#shared/model/testing.ts'
import { priceOf } from '#core/foundation/clients/model-names.ts'
import { totalPrice } from '#core/foundation/vendors/prices.ts'
import type { Budget } from '#core/services/models/budget.ts'
import type { Model } from '#core/services/models/model.ts'

export const distinct = (said: Message[]): Message[] => [
  ...new Map(said.map((each) => [JSON.stringify(each), each])).values(),
]

/** Adds a notice if the estimate is over the cap. */
export function warnIfOverCap(plan: TestPlan, code: MessageCode = 'behavior.overCap'): TestPlan {
  if ((plan.estimatedUsd ?? 0) <= plan.maxCostUsd) return plan
  return { ...plan, notices: [...plan.notices, message(code, { usd: plan.maxCostUsd })] }
}

/** The plan for doing the same work `factor` times. */
export const repeatPlan = (plan: TestPlan, factor: number): TestPlan => ({
  ...plan,
  modelCalls: Math.round(plan.modelCalls * factor),
  agentRuns: plan.agentRuns * factor,
  estimatedUsd: plan.estimatedUsd === null ? null : plan.estimatedUsd * factor,
  notices: plan.notices.filter(({ code }) => code !== 'behavior.overCap'),
})

/** The plan for doing all of these, one after another. */
export function combinePlans(plans: TestPlan[], maxCostUsd: number, notices: Message[] = []): TestPlan {
  const last = <Key extends keyof TestPlan>(key: Key): TestPlan[Key] | null =>
    plans.findLast((plan) => plan[key] !== null)?.[key] ?? null
  const sum = (key: 'modelCalls' | 'agentRuns'): number => plans.reduce((total, plan) => total + plan[key], 0)
  return {
    model: last('model'),
    judge: last('judge'),
    agent: last('agent'),
    agentModel: last('agentModel'),
    unseen: last('unseen'),
    modelCalls: sum('modelCalls'),
    agentRuns: sum('agentRuns'),
    estimatedUsd: totalPrice(plans.map(({ estimatedUsd }) => estimatedUsd)),
    maxCostUsd,
    notices: distinct([...plans.flatMap((plan) => plan.notices), ...notices]),
  }
}

/** The plan for work that only asks a model, and that is free without one. The tokens are those of all the calls. */
export function planOfCalls(
  model: Model | undefined,
  { maxUsd }: Budget,
  { calls, input, output }: Record<'calls' | 'input' | 'output', number>,
  notices: Message[] = [],
): TestPlan {
  return {
    model: model?.name ?? null,
    judge: null,
    agent: null,
    agentModel: null,
    modelCalls: model ? calls : 0,
    agentRuns: 0,
    estimatedUsd: model ? priceOf(model.name, input, output) : 0,
    maxCostUsd: maxUsd,
    unseen: null,
    notices,
  }
}
