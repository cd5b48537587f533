import type { CommandInput } from '#shared/commands/index.ts'
import { shownEnding } from '#shared/model/optimize.ts'
import { t } from '../../text/language.ts'
import { activityIn } from '../activity.ts'

const { announce, perform, ...activity } = activityIn<'optimize'>('improve')
export const { useActivity, setActivity } = activity

export async function optimize<Name extends 'optimize.start' | 'optimize.resume'>(
  id: string,
  name: Name,
  input: CommandInput<Name>,
): Promise<void> {
  const run = await perform<'optimize.start' | 'optimize.resume'>(id, 'optimize', name, input)
  if (!run?.ending) return
  announce(
    id,
    t('improve.finished', { id, ending: t(`improve.ending.${shownEnding(run)}`) }),
    run.ending !== 'success',
  )
}
