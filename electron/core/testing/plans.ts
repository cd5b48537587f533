import type { Message } from '#shared/messages.ts'
import type { TestPlan } from '#shared/model/testing.ts'

export const distinct = (said: Message[]): Message[] => [
  ...new Map(said.map((each) => [JSON.stringify(each), each])).values(),
]

/** The plan for doing all of these, one after another. */
export function combinePlans(plans: TestPlan[], maxCostUsd: number, notices: Message[] = []): TestPlan {
  const last = <Key extends keyof TestPlan>(key: Key): TestPlan[Key] | null =>
    plans.findLast((plan) => plan[key] !== null)?.[key] ?? null
  const sum = (key: 'modelCalls' | 'agentRuns' | 'estimatedUsd'): number =>
    plans.reduce((total, plan) => total + (plan[key] ?? 0), 0)
  return {
    model: last('model'),
    judge: last('judge'),
    agent: last('agent'),
    unseen: last('unseen'),
    modelCalls: sum('modelCalls'),
    agentRuns: sum('agentRuns'),
    estimatedUsd: plans.some(({ estimatedUsd }) => estimatedUsd === null) ? null : sum('estimatedUsd'),
    maxCostUsd,
    notices: distinct([...plans.flatMap((plan) => plan.notices), ...notices]),
  }
}
