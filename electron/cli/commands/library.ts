import { constants, setPriority } from 'node:os'
import { Option } from '@commander-js/extra-typings'
import { CLOSEST_FEW } from '#shared/model/agents.ts'
import { TEMPLATES } from '#shared/model/skill.ts'
import { searchSkills } from '#shared/search.ts'
import { changing, group, reading, type Cli, ifAny } from '../define.ts'
import { placeFilter, presetFilter } from '../skill-filters.ts'
import { listText } from '../list-text.ts'
import { skillDetail } from '../skill-text.ts'
import { localTime, listing, print } from '../terminal.ts'
import { TRIAL_VERSIONS } from '#shared/model/trials.ts'

export function declareLibrary({ program, session }: Cli): void {
  reading(program, 'list', 'list the skills, best first', 'list --search deploy')
    .option(
      '--search <text>',
      'only skills with these words in their name, description or tags, best match first',
    )
    .option('--tag <tag>', 'only skills with this tag')
    .option('--category <category>', 'only skills in this category')
    .option('--tool <id>', 'only skills that this tool loads')
    .option('--project <dir>', "only that project's skills; with --tool, all that the tool loads there")
    .option('--preset <name>', "only this preset's skills")
    .option('--builtins', "include the tools' built-in skills")
    .option('--all', 'on a terminal, show every skill and not only the first of those not in use')
    .action(async ({ all: showAll, builtins, search, tag, category, tool, project, preset, json }) => {
      const all = await session.look('skills.list', { builtins })
      const filtered = all
        .filter(await placeFilter(session, tool, project))
        .filter(await presetFilter(session, preset))
        .filter((skill) => (!tag || skill.tags.includes(tag)) && (!category || skill.category === category))
      const skills = searchSkills(filtered, search ?? '')
      if (skills.length === 0 && filtered.length > 0 && search && !json) {
        const found = await session.call('skills.search', {
          text: search,
          among: filtered.map(({ id }) => id),
        })
        const closest = found
          .slice(0, CLOSEST_FEW)
          .flatMap(({ id }) => filtered.find((skill) => skill.id === id) ?? [])
        if (closest.length > 0)
          return void print(
            `No skill has all these words. Weak matches, the closest first:\n${listText(closest, { searched: true, all: true })}`,
          )
      }
      session.show(skills, (shown) =>
        shown.length === 0 && (search ?? tag ?? category ?? tool ?? project ?? preset)
          ? 'No skill matches.'
          : listText(shown, { searched: Boolean(search), all: showAll === true }),
      )
    })

  reading(program, 'show <id>', 'show one skill, and why it ranks where it does', 'show code-review').action(
    async (id) => session.show(await session.look('skills.show', { id }), skillDetail),
  )

  reading(program, 'scan', 'read the folders and new transcripts again, and rescore', 'scan')
    .option('--no-community', 'do not look up installs and stars on the web')
    .option('--background', 'as hooks run it: then work out, at low priority, which skills fit your projects')
    .addOption(
      new Option('--index-only', 'only get ready for searches, as a large change has it done').hideHelp(),
    )
    .action(async ({ community, background, indexOnly }) => {
      if (indexOnly) {
        await session.call('skills.prepareSearch', {})
        return
      }
      const report = await session.call('app.scan', {})
      if (background) {
        setPriority(constants.priority.PRIORITY_BELOW_NORMAL)
        await session.call('fit.refresh', {})
      }
      if (community) await session.call('community.refresh', {})
      session.show(report, ({ skills, changedSkills, transcriptsRead, newUses, skipped }) =>
        [
          `Skills: ${skills} (${changedSkills} new or changed). Transcripts read: ${transcriptsRead}. New uses: ${newUses}.`,
          ...skipped.map(({ path, cause }) => `Skipped ${path}: ${cause}`),
        ].join('\n'),
      )
    })

  changing(program, 'new <name>', 'create a skill from a template', 'new release-notes --template workflow')
    .option('--description <text>', 'what it does and when to use it')
    .addOption(new Option('--template <name>', 'the outline to start from').choices(TEMPLATES))
    .addOption(new Option('--language <code>', "the template's language").choices(['en', 'zh-CN'] as const))
    .action((name, { description, template, language }) =>
      session.change('skills.create', { name, description, template, language }),
    )

  changing(
    program,
    'adopt [ids...]',
    "move the skills found in the tools' folders into the library, leaving links",
    'adopt --allow-read',
  )
    .option('--project <dir>', "that project's skills, instead of the global ones")
    .option('--allow-read', 'also let Claude Code read the files of linked skills')
    .action((ids, { project, allowRead }) =>
      session.change('skills.adopt', { ids: ifAny(ids), project, allowRead }),
    )

  changing(program, 'rate <id>', 'say whether a skill helped', 'rate code-review good')
    .addArgument(program.createArgument('<rating>').choices(['good', 'bad'] as const))
    .addOption(
      new Option('--of <version>', 'during a trial, the version that you mean').choices(TRIAL_VERSIONS),
    )
    .action((id, rating, { of: version }) => session.change('skills.rate', { id, rating, version }))

  changing(
    program,
    'set <ids...>',
    'set tags, the private note, the category or the pin',
    'set deploy --tag ops --pin',
  )
    .option('--tag <tags...>', 'add tags')
    .option('--untag <tags...>', 'remove tags')
    .option('--note <text>', 'replace the private note')
    .option('--category <name>', 'override the category; "auto" returns to the automatic one')
    .option('--pin', 'keep in every Top N')
    .addOption(new Option('--unpin', 'let the ranking decide again').conflicts('pin'))
    .action((ids, { tag, untag, note, category, pin, unpin }) =>
      session.change('skills.annotate', {
        ids,
        note,
        addTags: tag,
        removeTags: untag,
        category: category === 'auto' ? null : category,
        pinned: unpin ? false : pin,
      }),
    )

  changing(
    program,
    'make-global <ids...>',
    "make a project's skills available everywhere",
    'make-global db-migrations',
  )
    .alias('promote')
    .action((ids) => session.change('skills.promote', { ids }))

  changing(
    program,
    'eject',
    'turn every link back into a real folder, and stop managing the tools',
    'eject --dry-run',
  ).action(() => session.change('skills.eject', {}))
  changing(
    program,
    'rename <id> <name>',
    "change a skill's name and folder, its links, and other skills' references to it",
    'rename deploy ship-service --dry-run',
  ).action((id, name) => session.change('skills.rename', { id, name }))
  changing(
    program,
    'remove <ids...>',
    'unlink skills everywhere and move them to the trash',
    'remove old-deploy',
  ).action((ids) => session.change('skills.remove', { ids }))

  const trash = group(program, 'trash', 'list and restore what was removed or set aside', 'trash list')
  reading(trash, 'list', 'list the trash', 'trash list').action(async () =>
    session.show(await session.call('trash.list', {}), (items) =>
      listing(
        ['ITEM', 'WHEN', 'SKILL', 'WAS AT'],
        items.map((item) => [item.id, localTime(item.at), item.skill ?? '-', item.originalPath]),
        'The trash is empty.',
      ),
    ),
  )
  changing(
    trash,
    'restore <item>',
    'bring back an item, or a removed skill by its id',
    'trash restore old-deploy',
  ).action((id) => session.change('trash.restore', { id }))
}
