import type { Message } from '#shared/messages.ts'
import type { BehaviorCase, CaseResult } from '#shared/model/testing.ts'
import { distinct } from './plans.ts'

/** Cases that ask for the skill to stay out are left aside. */
export function wasNeverLoaded(results: CaseResult[], cases: BehaviorCase[]): boolean {
  const wanting = new Set(cases.flatMap(({ id, checks }) => (checks.skillUsed === false ? [] : id)))
  const runs = gradedOf(results).filter((result) => wanting.has(result.case))
  return runs.length > 0 && !runs.some(({ skillUsed }) => skillUsed)
}

export const isGraded = ({ verdict }: CaseResult): boolean => verdict === 'pass' || verdict === 'fail'

export const gradedOf = (results: CaseResult[]): CaseResult[] => results.filter(isGraded)

/** Why a simulation could not decide some of these runs. */
export const doubtsIn = (results: Pick<CaseResult, 'verdict' | 'error'>[]): Message[] =>
  distinct(results.flatMap(({ verdict, error }) => (verdict === 'inconclusive' && error) || []))
