import type { Preset } from '#shared/model/targets.ts'
import { linking, resolutionOf } from '../conflict-options.ts'
import { changing, group, reading, wholeNumber, type Cli } from '../define.ts'
import { targetName } from '../plan-text.ts'
import { table } from '../terminal.ts'

const kindOf = ({ top, follow }: Preset): string =>
  top === null ? 'list' : `top ${top}${follow ? ', follows' : ''}`

function presetTable(presets: Preset[]): string {
  if (presets.length === 0) return 'No presets. Make one with: skills-manager preset create NAME --top 20'
  return table([
    ['PRESET', 'KIND', 'TOKENS', 'APPLIED TO', 'SKILLS'],
    ...presets.map((preset) => [
      preset.name,
      kindOf(preset),
      preset.listingTokens,
      preset.appliedTo.map(({ tool, project }) => targetName(tool, project)).join(', ') || '-',
      `${preset.members.length}: ${preset.members.map(({ id }) => id).join(', ')}`,
    ]),
  ])
}

export function declarePresets({ program, session }: Cli): void {
  const preset = group(program, 'preset', 'make and edit presets', 'preset create daily --top 20')

  changing(
    preset,
    'create <name> [ids...]',
    'make a list of skills, or a live Top N',
    'preset create daily --top 20',
  )
    .option('--all', 'every skill in the library now')
    .option('--top <n>', 'the best N by score, whenever it is applied', wholeNumber)
    .option('--follow', 'apply the Top N again by itself when the ranking moves')
    .action((name, ids, { all, top, follow }) =>
      session.change('presets.create', { name, ids, all, top, follow }),
    )

  reading(preset, 'list', 'list the presets and their skills', 'preset list').action(async () =>
    session.show(await session.look('presets.list', {}), presetTable),
  )

  linking(
    preset,
    'add <name> <ids...>',
    'add skills to a preset, and to the tools that hold it',
    'preset add daily deploy',
  ).action((name, add, flags) =>
    session.change('presets.edit', { name, add, onConflict: resolutionOf(flags) }),
  )
  changing(
    preset,
    'remove <name> <ids...>',
    'take skills out of a preset, and out of the tools that hold it',
    'preset remove daily deploy',
  ).action((name, remove) => session.change('presets.edit', { name, remove }))
  linking(preset, 'edit <name>', 'rename a preset or change its Top N', 'preset edit daily --top 10 --follow')
    .option('--rename <name>', 'its new name')
    .option('--top <n>', 'how many of the best skills', wholeNumber)
    .option('--follow', 'apply it again by itself when the ranking moves')
    .option('--no-follow', 'change targets only when it is applied')
    .action((name, { rename, top, follow, ...flags }) =>
      session.change('presets.edit', { name, rename, top, follow, onConflict: resolutionOf(flags) }),
    )

  changing(
    preset,
    'delete <name>',
    'delete a preset, and unlink what only it linked',
    'preset delete daily',
  ).action((name) => session.change('presets.delete', { name }))
}
