import type { CommandInput } from '#shared/commands/index.ts'
import type { Plan } from '#shared/model/plan.ts'
import { previewChange } from '../changes/change.tsx'
import { attempt } from '../components/toasts.ts'
import { refreshCommunity } from '../data/scan.ts'
import { t } from '../text/language.ts'

/** Shows the skills' files and risks with the plan, and installs what a person then agrees to. */
export async function install(input: CommandInput<'skills.add'>): Promise<Plan | null> {
  const plan = await previewChange('skills.add', input, { submitLabel: t('common.add') })
  if (plan) void attempt(refreshCommunity)
  return plan
}
