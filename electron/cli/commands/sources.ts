import { Option } from '@commander-js/extra-typings'
import type { CommandInput, CommandResult } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { describeForTerminal } from '#shared/messages.ts'
import { CLASH_CHOICES, type UpdateReport } from '#shared/model/sources.ts'
import { linking, PROJECT_OPTION, resolutionOf, TOOL_OPTION } from '../conflict-options.ts'
import { changing, group, type Cli, ifAny } from '../define.ts'
import { hasScreen, lines, listing, paragraphs } from '../terminal.ts'

function sourceText({ skills, plugins, notices }: CommandResult<'skills.inspectSource'>): string {
  const skillRows = skills.map((each) => [
    each.name,
    each.path,
    each.aside ? `${each.state}, ${each.aside}` : each.state,
    each.description,
  ])
  const pluginRows = plugins.map((each) => [each.name, each.description])
  return paragraphs(
    listing(['SKILL', 'PATH', 'STATE', 'DESCRIPTION'], skillRows),
    listing(['PLUGIN', 'DESCRIPTION'], pluginRows),
    lines(...notices.map((each) => describeForTerminal(each))),
  )
}

function reportText({ skills, newSiblings }: UpdateReport): string {
  if (skills.length === 0) return 'No skill has a source.'
  const rows = skills.filter(({ state }) => state !== 'current').map(({ id, state }) => [id, state])
  const causes = new Set(skills.flatMap(({ said }) => (said ? describeForTerminal(said) : [])))
  return lines(
    listing(['SKILL', 'UPDATE'], rows),
    `${skills.length - rows.length} of ${skills.length} up to date.`,
    ...causes,
    ...newSiblings.map(({ source, path, name }) => `New in ${source}: ${name}, at ${path}`),
  )
}

/** Lets the person choose, if the source has several skills and its address names none. */
async function pickFrom(
  session: Cli['session'],
  from: CommandInput<'skills.inspectSource'>,
): Promise<string[] | undefined> {
  const { skills, named } = await session.call('skills.inspectSource', from)
  if (named || (skills.length < 2 && !skills[0]?.aside) || skills.every(({ state }) => state === 'present'))
    return undefined
  const picked = await (await import('../skill-picker.ts')).pickSkills(skills)
  if (picked.length === 0) throw new Refusal('error.cancelled')
  return picked
}

export function declareSources({ program, session }: Cli): void {
  linking(
    program,
    'add <source>',
    'add skills from a folder, a .zip or .skill file, a git URL, owner/repo, a site or npm:NAME',
    'add acme/skills --skill deploy --ref v2 --tool claude-code',
  )
    .option('--skill <names...>', 'only these skills, by name or by path in the source')
    .option(TOOL_OPTION[0], 'also switch the skills on in these tools', TOOL_OPTION[2])
    .option(...PROJECT_OPTION)
    .option('--ref <ref>', 'a branch, tag, commit or npm version, which updates then stay on')
    .option('--plugin <name>', 'only this plugin of a Claude marketplace')
    .option('--link', 'register the folder where it is, instead of copying it')
    .option('--list', 'only list what the source holds')
    .addOption(
      new Option('--on-clash <choice>', 'when the library has another skill of that name')
        .choices(CLASH_CHOICES)
        .default('keep-both' as const),
    )
    .action(async (source, flags) => {
      const { skill, ref, plugin, link, list, onClash, yes, json, dryRun } = flags
      const from = { source, ref, plugin }
      if (list) return session.show(await session.look('skills.inspectSource', from), sourceText)
      const asks = hasScreen() && !skill && !yes && !json && !dryRun
      const skills = asks ? await pickFrom(session, from) : skill
      const to = { tools: flags.tool, project: flags.project, onConflict: resolutionOf(flags) }
      return session.change('skills.add', { ...from, ...to, skills, link, onClash, asListed: asks })
    })

  changing(program, 'update [ids...]', "merge in the sources' changes, keeping yours", 'update --check')
    .option('--check', 'only say which skills have an update')
    .action(async (typed, { check }) => {
      const ids = ifAny(typed)
      if (!check) return session.change('updates.apply', { ids })
      const report = await session.call('updates.check', { ids })
      session.show(report, reportText)
      if (report.skills.some(({ state }) => state === 'failed')) process.exitCode = 1
    })

  const source = group(
    program,
    'source',
    "say where a skill's updates come from",
    'source set pdf owner/repo',
  )
  changing(
    source,
    'set <id> <source>',
    'attach a source, or move to another ref',
    'source set deploy acme/skills#v3',
  ).action((id, from) => session.change('sources.attach', { id, source: from }))
  changing(source, 'unset <id>', 'stop updating a skill', 'source unset deploy').action((id) =>
    session.change('sources.detach', { id }),
  )
}
