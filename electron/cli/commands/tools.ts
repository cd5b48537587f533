import { changing, group, reading, type Cli } from '../define.ts'
import { table } from '../terminal.ts'

export function declareTools({ program, session }: Cli): void {
  const tool = group(program, 'tool', 'list the tools, and add your own', 'tool list --all')
  reading(tool, 'list', 'list the installed tools', 'tool list --all')
    .option('--all', 'every known tool')
    .action(async ({ all }) => {
      const tools = (await session.call('tools.list', {})).filter(({ installed }) => all || installed)
      session.show(tools, () =>
        table([
          ['TOOL', 'NAME', 'GLOBAL FOLDER', 'IN PROJECTS'],
          ...tools.map((each) => [each.id, each.name, each.globalDir ?? '-', each.projectDir ?? '-']),
        ]),
      )
    })
  changing(
    tool,
    'add <id>',
    'add a tool that is not built in',
    'tool add mytool --global-dir ~/.mytool/skills',
  )
    .option('--name <name>', 'its display name')
    .option('--global-dir <dir>', 'its global skills folder')
    .option('--project-dir <dir>', 'its skills folder, relative to a project')
    .option('--copy', 'it ignores links, so give it copies')
    .action((id, { name, globalDir, projectDir, copy }) =>
      session.change('tools.add', { id, name, globalDir, projectDir, mode: copy && 'copy' }),
    )
  changing(
    tool,
    'remove <id>',
    'unlink everything from a tool of your own, and forget it',
    'tool remove mytool',
  ).action((id) => session.change('tools.remove', { id }))
  changing(
    tool,
    'allow-read',
    'let Claude Code read the cards and other files of linked skills',
    'tool allow-read',
  ).action(() => session.change('tools.allowRead', {}))

  const project = group(
    program,
    'project',
    'choose the projects whose skills are shown',
    'project add ~/code/shop',
  )
  reading(project, 'list', 'list the known projects', 'project list').action(async () =>
    session.show(
      await session.look('projects.list', {}),
      (projects) =>
        projects.map(({ path, missing }) => path + (missing ? ' (missing)' : '')).join('\n') ||
        'No projects. Add one with: skills-manager project add DIR',
    ),
  )
  changing(project, 'add <dir>', "look for skills in a project's folders", 'project add .').action((path) =>
    session.change('projects.add', { path }),
  )
  changing(
    project,
    'remove <dir>',
    'unlink everything from a project, and stop looking at it',
    'project remove .',
  ).action((path) => session.change('projects.remove', { path }))

  changing(
    project,
    'lock [dir]',
    "hold a project's skills as they are, and write its lock file",
    'project lock',
  )
    .alias('pin')
    .action((path = '.') => session.change('projects.pin', { path }))
  changing(
    project,
    'install [dir]',
    "install and link the skills in a project's lock file",
    'project install',
  ).action((path = '.') => session.change('projects.install', { path }))
  changing(
    project,
    'unlock [dir]',
    'let a locked project follow the library again, on this machine',
    'project unlock',
  ).action((path = '.') => session.change('projects.unpin', { path }))
}
