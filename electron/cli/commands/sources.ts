import { Option } from '@commander-js/extra-typings'
import type { CommandResult } from '#shared/commands/index.ts'
import { describeForTerminal } from '#shared/messages.ts'
import { CLASH_CHOICES, type UpdateReport } from '#shared/model/sources.ts'
import { changing, group, type Cli, ifAny } from '../define.ts'
import { lines, listing, paragraphs } from '../terminal.ts'

function sourceText({ skills, plugins }: CommandResult<'skills.inspectSource'>): string {
  const skillRows = skills.map((each) => [each.name, each.path, each.state, each.description])
  const pluginRows = plugins.map((each) => [each.name, each.description])
  return paragraphs(
    listing(['SKILL', 'PATH', 'STATE', 'DESCRIPTION'], skillRows),
    listing(['PLUGIN', 'DESCRIPTION'], pluginRows),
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

export function declareSources({ program, session }: Cli): void {
  changing(
    program,
    'add <source>',
    'add skills from a folder, a .zip or .skill file, a git URL or owner/repo',
    'add acme/skills --skill deploy --ref v2',
  )
    .option('--skill <names...>', 'only these skills, by name or by path in the source')
    .option('--ref <ref>', 'a branch, tag or commit, which updates then stay on')
    .option('--plugin <name>', 'only this plugin of a Claude marketplace')
    .option('--link', 'register the folder where it is, instead of copying it')
    .option('--list', 'only list what the source holds')
    .addOption(
      new Option('--on-clash <choice>', 'when the library has another skill of that name')
        .choices(CLASH_CHOICES)
        .default('keep-both' as const),
    )
    .action(async (source, { skill, ref, plugin, link, list, onClash }) => {
      if (!list) return session.change('skills.add', { source, ref, plugin, skills: skill, link, onClash })
      session.show(await session.look('skills.inspectSource', { source, ref, plugin }), sourceText)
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
