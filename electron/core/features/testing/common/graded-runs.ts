import type { BehaviorCase, CaseResult } from '#shared/model/testing.ts'

/** Cases that ask for the skill to stay out are left aside. */
export function wasNeverLoaded(results: CaseResult[], cases: BehaviorCase[]): boolean {
  const wanting = new Set(cases.flatMap(({ id, checks }) => (checks.skillUsed === false ? [] : id)))
  const runs = gradedOf(results).filter((result) => wanting.has(result.case))
  return runs.length > 0 && !runs.some(({ skillUsed }) => skillUsed)
}

export const gradedOf = (results: CaseResult[]): CaseResult[] =>
  results.filter(({ verdict }) => verdict !== 'error')
