import { Option } from '@commander-js/extra-typings'
import { describeForTerminal } from '#shared/messages.ts'
import type { Check } from '#shared/model/targets.ts'
import { linking, PROJECT_OPTION, resolutionOf, TOOL_OPTION } from '../conflict-options.ts'
import { changing, reading, type Cli, ifAny } from '../define.ts'
import { targetText } from '../status-text.ts'
import { lines } from '../terminal.ts'

const placing = <Usage extends string>(
  program: Cli['program'],
  usage: Usage,
  description: string,
  example: string,
) =>
  linking(program, usage, description, example)
    .requiredOption(...TOOL_OPTION)
    .option(...PROJECT_OPTION)

function checksText(checks: Check[]): string {
  const fixable = checks.filter((check) => check.fixable).length
  return lines(
    ...checks.map(({ severity, said }) => `${severity.padEnd(8)} ${describeForTerminal(said)}`),
    fixable > 0 && `To repair ${fixable} of these: skills-manager doctor --fix`,
  )
}

export function declareTargets({ program, session }: Cli): void {
  placing(
    program,
    'apply [presets...]',
    'make tools hold exactly these presets; with none, their own again',
    'apply daily --tool claude-code cursor',
  )
    .option('--copy', 'use tracked copies, for a tool that ignores links')
    .addOption(new Option('--link', 'use links again').conflicts('copy'))
    .option('--only', "also take the tools' other skills off their lists, by the tools' own switches")
    .option('--adopt', 'adopt the found skills that rank in a Top N')
    .action((presets, flags) =>
      session.change('targets.apply', {
        presets: ifAny(presets),
        tools: flags.tool,
        project: flags.project,
        mode: flags.copy ? 'copy' : flags.link && 'link',
        only: flags.only,
        adopt: flags.adopt,
        onConflict: resolutionOf(flags),
      }),
    )

  changing(program, 'unapply', 'take our links and copies out of tools', 'unapply --tool cursor')
    .requiredOption(...TOOL_OPTION)
    .option(...PROJECT_OPTION)
    .action(({ tool, project }) => session.change('targets.unapply', { tools: tool, project }))

  placing(
    program,
    'switch',
    "switch single skills on or off in tools, by links or by the tool's own settings",
    'switch off deploy --tool cursor',
  )
    .addArgument(
      program
        .createArgument('<state>', 'reset lets the presets decide again')
        .choices(['on', 'off', 'reset'] as const),
    )
    .argument('<ids...>')
    .option('--adopt', "adopt a found skill, or copy a plugin's, if the tool does not have it")
    .action((to, ids, flags) =>
      session.change('targets.switch', {
        to,
        adopt: flags.adopt,
        ids,
        tools: flags.tool,
        project: flags.project,
        onConflict: resolutionOf(flags),
      }),
    )

  reading(program, 'status', 'show what each tool holds and sees, and what that costs', 'status')
    .option('--all', 'name every skill, not only the first few')
    .action(async ({ all = false }) =>
      session.show(
        await session.look('targets.status', {}),
        (targets) =>
          targets.map((target) => targetText(target, all)).join('\n\n') ||
          'No tool was found. See: skills-manager tool list --all',
      ),
    )

  changing(program, 'doctor', 'check the library, links and copies; exit 1 on an error', 'doctor --fix')
    .option('--fix', 'repair our own links, copies and card indexes')
    .action(async ({ fix }) => {
      const checks = await session.look('doctor.check', {}, { deep: true })
      if (fix) return session.change('doctor.fix', {})
      session.show(checks, checksText)
      if (checks.some(({ severity }) => severity === 'error')) process.exitCode = 1
    })
}
