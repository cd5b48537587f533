import { useEffect, useMemo } from 'react'
import type { Fit } from '#shared/model/fit.ts'
import { attempt } from '../components/toasts.ts'
import { call } from '../data/call.ts'
import { useOverview, useProjects, useSkills } from '../data/library.ts'
import { refresh, useQuery } from '../data/query.ts'
import { useScan } from '../data/scan.ts'

const NO_FIT: Fit = { suggestions: [], projects: [] }
const PAUSE_MS = 300

export const useFit = (): Fit => useQuery('fit.get', {}).data ?? NO_FIT

async function refreshFit(): Promise<void> {
  await call('fit.refresh', {})
  await Promise.all([refresh('fit.get', {}), refresh('misses.list', {})])
}

/** Works the fit out again after each scan, and when the skills, the projects or the setting change. */
export function FitUpkeep(): null {
  const { settings } = useOverview()
  const scanning = useScan(({ running }) => running)
  const [skills, projects] = [useSkills(), useProjects()]
  const unused = useMemo(() => skills.filter(({ lastUsed }) => lastUsed === null).length, [skills])
  const state = !scanning && [skills.length, unused, projects.length, settings.readPrompts].join()
  useEffect(() => {
    if (!state) return undefined
    const timer = setTimeout(() => void attempt(refreshFit), PAUSE_MS)
    return () => clearTimeout(timer)
  }, [state])
  return null
}
