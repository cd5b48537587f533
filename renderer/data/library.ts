import { createContext, use, useMemo } from 'react'
import type { Ranked } from '#shared/model/listing.ts'
import type { SkillSummary } from '#shared/model/skill.ts'
import type { Overview, Settings } from '#shared/model/app.ts'
import { call } from './call.ts'
import { preload, refreshAll, useQuery, type Answer } from './query.ts'

const NONE: never[] = []

export const OverviewContext = createContext<Overview | null>(null)

export function useOverview(): Overview {
  const overview = use(OverviewContext)
  if (!overview) throw new Error('A screen was drawn before the library was open.')
  return overview
}

/** Enough rows to fill the window. They are fetched first, because a list of 10,000 takes several times as long. */
const FIRST_ROWS = { limit: 100 }

export function preloadLibrary(): void {
  preload('app.overview', {})
  preload('skills.listing', FIRST_ROWS)
  preload('skills.listing', {})
}

export function useRanked(): Answer<Ranked> {
  const whole = useQuery('skills.listing', {})
  return useQuery('skills.listing', whole.data || whole.error !== undefined ? {} : FIRST_ROWS)
}

/** Every skill, or none until all have arrived. */
export function useSkills(): SkillSummary[] {
  const { data } = useRanked()
  return data && data.skills.length === data.count ? data.skills : NONE
}

export function useHasSkill(wanted: string | null): boolean {
  const skills = useSkills()
  return useMemo(() => skills.some(({ id }) => id === wanted), [skills, wanted])
}

export const usePresets = () => useQuery('presets.list', {}).data ?? NONE
export const useTools = () => useQuery('tools.list', {}).data ?? NONE
export const useProjects = () => useQuery('projects.list', {}).data ?? NONE
export const useTargets = () => useQuery('targets.status', {}).data ?? NONE
export const useConnections = () => useQuery('connections.list', {}).data ?? NONE

export function useToolName(): (id: string) => string {
  const tools = useTools()
  return useMemo(() => {
    const names = new Map(tools.map(({ id, name }) => [id, name]))
    return (id) => names.get(id) ?? id
  }, [tools])
}

export const useNeedsReadPermission = () =>
  useTools().some((tool) => tool.needsReadPermission && tool.installed)

/** The agents that tests can run, as options to choose from. */
export const useTestAgents = () =>
  useTools()
    .filter(({ runsTests }) => runsTests)
    .map(({ id, name }) => ({ value: id, label: name }))

export async function updateSettings(changes: Partial<Settings>): Promise<void> {
  await call('settings.update', changes)
  await refreshAll()
}
