import { create } from 'zustand'
import type { InsightDimension } from '#shared/model/insights.ts'

/** Kept outside the screen, so that it is as it was left on coming back. */
export const useInsightsView = create<{ days: number; dimension: InsightDimension; asTable: boolean }>(
  () => ({
    days: 30,
    dimension: 'skill',
    asTable: false,
  }),
)
