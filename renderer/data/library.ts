import { createContext, use, useMemo } from 'react'
import type { Overview, Settings } from '#shared/model/app.ts'
import { call } from './call.ts'
import { refreshAll, useQuery } from './query.ts'

const NONE: never[] = []

export const OverviewContext = createContext<Overview | null>(null)

export function useOverview(): Overview {
  const overview = use(OverviewContext)
  if (!overview) throw new Error('A screen was drawn before the library was open.')
  return overview
}

export const useSkills = () => useQuery('skills.list', {}).data ?? NONE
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

/** Only Claude Code asks for permission before it reads a linked skill's files. */
export const useNeedsReadPermission = () =>
  useTools().some(({ id, installed }) => id === 'claude-code' && installed)

export async function updateSettings(changes: Partial<Settings>): Promise<void> {
  await call('settings.update', changes)
  await refreshAll()
}
