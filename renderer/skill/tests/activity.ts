import type { TestReport, TestRun } from '#shared/model/testing.ts'
import { activityIn } from '../activity.ts'

export type Layer = TestRun['layer']

export const { useActivity, setActivity, isWatching, announce, perform } = activityIn<
  Layer | 'all' | 'draft',
  { report: TestReport }
>('tests')
