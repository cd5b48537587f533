import { Option } from '@commander-js/extra-typings'
import type { Resolution } from '#shared/model/plan.ts'
import { changing, type Cli } from './define.ts'

export const TOOL_OPTION = [
  '--tool <ids...>',
  'the tools, such as claude-code, cursor, codex or agents',
  (typed: string, before: string[] | undefined): string[] => [
    ...(before ?? []),
    ...typed.split(',').filter(Boolean),
  ],
] as const

export const PROJECT_OPTION = [
  '--project <dir>',
  "the tools' folders in this project, instead of the global ones",
] as const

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
