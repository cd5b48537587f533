import { Option } from '@commander-js/extra-typings'
import type { Resolution } from '#shared/model/plan.ts'
import { changing, type Cli } from './define.ts'

/** A command that puts skills into tools' folders, where something may be in the way. */
export function linking<Usage extends string>(
  parent: Pick<Cli['program'], 'command'>,
  usage: Usage,
  description: string,
  example: string,
) {
  return changing(parent, usage, description, example)
    .option('--skip-conflicts', 'leave what is in the way, and skip those skills')
    .addOption(
      new Option('--adopt-conflicts', 'take what is in the way into the library').conflicts('skipConflicts'),
    )
    .addOption(
      new Option('--set-aside-conflicts', 'move what is in the way to the trash').conflicts([
        'skipConflicts',
        'adoptConflicts',
      ]),
    )
}

export function resolutionOf(flags: {
  skipConflicts?: true
  adoptConflicts?: true
  setAsideConflicts?: true
}): Resolution | undefined {
  if (flags.skipConflicts) return 'skip'
  return flags.adoptConflicts ? 'adopt' : flags.setAsideConflicts && 'set-aside'
}
