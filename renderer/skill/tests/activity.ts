import { create } from 'zustand'
import type { CommandInput, CommandName, CommandResult } from '#shared/commands/index.ts'
import type { DraftedCases, TestReport, TestRun } from '#shared/model/testing.ts'
import { showToast } from '../../components/toasts.ts'
import { call, explain, isCancelled } from '../../data/call.ts'
import { showSkill, useNavigation } from '../../data/navigation.ts'
import { refreshAll } from '../../data/query.ts'
import { t } from '../../text/language.ts'

export type Layer = TestRun['layer']

interface Activity {
  running?: { job: string; work: Layer | 'all' | 'draft' }
  /** Why the last one gave no result. */
  error?: unknown
  report?: TestReport
  drafted?: DraftedCases
}

const IDLE: Activity = {}

/** By skill id, and outside the tab, so that a run goes on while the person looks at something else. */
const useActivities = create<Record<string, Activity>>(() => ({}))

export const useActivity = (id: string) => useActivities((all) => all[id] ?? IDLE)

export const setActivity = (id: string, changes: Activity) =>
  useActivities.setState((all) => ({ [id]: { ...all[id], ...changes } }))

export function isWatching(id: string): boolean {
  const { screen, skill, skillTab } = useNavigation.getState()
  return screen === 'library' && skill === id && skillTab === 'tests'
}

/** For a person who has gone elsewhere meanwhile. */
export function announce(id: string, text: string, failed = false): void {
  if (isWatching(id)) return
  showToast({ text, failed, action: { label: t('tests.show'), run: () => showSkill(id, 'tests') } })
}

/** Resolves to `null` if the work was stopped or refused. */
export async function perform<Name extends CommandName>(
  id: string,
  work: Layer | 'all' | 'draft',
  name: Name,
  input: CommandInput<Name>,
): Promise<CommandResult<Name> | null> {
  const job = crypto.randomUUID()
  setActivity(id, { running: { job, work }, error: undefined, report: undefined })
  try {
    return await call(name, input, undefined, job)
  } catch (error) {
    setActivity(id, { error })
    announce(id, explain(error), !isCancelled(error))
    return null
  } finally {
    await refreshAll()
    setActivity(id, { running: undefined })
  }
}
