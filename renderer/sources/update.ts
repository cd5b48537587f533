import type { UpdateState } from '#shared/model/sources.ts'
import type { Plan } from '#shared/model/plan.ts'
import { previewChange } from '../changes/change.tsx'
import type { Tone } from '../components/layout.tsx'
import { dismissFailures } from '../components/toasts.ts'
import { call } from '../data/call.ts'
import { showScreen } from '../data/navigation.ts'
import { openMerge } from '../merge/MergeDialog.tsx'
import { t } from '../text/language.ts'

export const UPDATE_TONES: Record<UpdateState, Tone | undefined> = {
  current: 'good',
  available: 'accent',
  conflict: 'warning',
  gone: undefined,
  failed: 'danger',
}

export const hasUpdate = (state: UpdateState | null) => state === 'available' || state === 'conflict'

async function leadToConflicts({ skills, failures }: Plan): Promise<void> {
  const [first, ...others] = (await call('review.list', {}))
    .filter((item) => item.kind === 'incoming')
    .filter(({ via, skill, conflicts }) => via === 'update' && conflicts.length > 0 && skills.includes(skill))
  if (!first) return
  if (failures.length === others.length + 1) dismissFailures()
  if (others.length === 0) openMerge(first)
  else showScreen('review')
}

/** One conflict opens the merge view, and several open Review. */
export async function updateSkills(ids: string[]): Promise<Plan | null> {
  const plan = await previewChange(
    'updates.apply',
    { ids },
    { submitLabel: t('update.submit'), onlyIfFilesChange: true },
  )
  if (plan && plan.failures.length > 0) await leadToConflicts(plan)
  return plan
}
