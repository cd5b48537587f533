import { create } from 'zustand'
import type { ScanReport } from '#shared/model/app.ts'
import { call } from './call.ts'
import { refreshAll } from './query.ts'

export const useScan = create<{ running: boolean; skipped: ScanReport['skipped'] }>(() => ({
  running: false,
  skipped: [],
}))

/** Resolves to `null` if a scan is already under way. */
export async function scan(): Promise<ScanReport | null> {
  if (useScan.getState().running) return null
  useScan.setState({ running: true })
  try {
    const report = await call('app.scan', {})
    useScan.setState({ skipped: report.skipped })
    return report
  } finally {
    await refreshAll()
    useScan.setState({ running: false })
  }
}

/** Brings installs and stars up to date. Nothing is sent until the welcome steps are done. */
export async function refreshCommunity(): Promise<void> {
  if (!(await call('app.overview', {})).settings.onboarded) return
  const { known } = await call('community.refresh', {})
  if (known > 0) await refreshAll()
}
