import { create } from 'zustand'
import type { CommandInput, CommandName, CommandResult } from '#shared/commands/index.ts'
import { showToast } from '../components/toasts.ts'
import { call, explain, isCancelled } from '../data/call.ts'
import { showSkill, useNavigation, type SkillTab } from '../data/navigation.ts'
import { refreshAll } from '../data/query.ts'
import { t } from '../text/language.ts'

/** One tab's long work. It is kept by skill id and outside the tab, so it goes on while the person looks elsewhere. */
export function activityIn<Work extends string, Results extends object = object>(tab: SkillTab) {
  interface Progress {
    running?: { job: string; work: Work }
    /** Why the last one gave no result. */
    error?: unknown
  }
  type Activity = Progress & Partial<Results>

  const idle = {} as Activity
  const useActivities = create<Record<string, Activity>>(() => ({}))
  const useActivity = (id: string) => useActivities((all) => (Object.hasOwn(all, id) && all[id]) || idle)

  const setActivity = (id: string, changes: Progress | Partial<Results>) =>
    useActivities.setState((all) => ({ [id]: { ...idle, ...all[id], ...changes } }))

  const isWatching = (id: string): boolean => {
    const { screen, skill, skillTab } = useNavigation.getState()
    return screen === 'library' && skill === id && skillTab === tab
  }

  /** Shows a toast, unless the person is looking at this tab. */
  const announce = (id: string, text: string, failed = false): void => {
    if (isWatching(id)) return
    showToast({ text, failed, action: { label: t('tests.show'), run: () => showSkill(id, tab) } })
  }

  /** Resolves to `null` if the work was stopped or refused. */
  const perform = async <Name extends CommandName>(
    id: string,
    work: Work,
    name: Name,
    input: CommandInput<Name>,
  ): Promise<CommandResult<Name> | null> => {
    const job = crypto.randomUUID()
    setActivity(id, { running: { job, work }, error: undefined })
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

  return { useActivity, setActivity, isWatching, announce, perform }
}
