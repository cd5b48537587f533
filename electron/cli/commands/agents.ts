import { describeForTerminal } from '#shared/messages.ts'
import type { Connection } from '#shared/model/agents.ts'
import { clientIds } from '#core/index.ts'
import { changing, exampleText, NO_DOWNLOAD_OPTION, reading, wholeNumber, type Cli } from '../define.ts'
import { table } from '../terminal.ts'

const connectionRow = ({ tool, state, installed, notes }: Connection): string[] => [
  tool,
  state === 'off' && !installed ? 'not installed' : state,
  notes.map(describeForTerminal).join(' '),
]

export function declareAgents({ program, session }: Cli): void {
  const tool = () => program.createArgument('<tool>').choices(clientIds('connection'))

  changing(
    program,
    'connect',
    "register our hooks, MCP server and subagent in a tool's settings",
    'connect claude-code',
  )
    .addArgument(tool())
    .option(...NO_DOWNLOAD_OPTION)
    .action((id) => session.change('connections.connect', { tool: id }))

  changing(program, 'disconnect', 'take them out again', 'disconnect codex')
    .addArgument(tool())
    .action((id) => session.change('connections.disconnect', { tool: id }))

  reading(program, 'connections', 'show which tools are connected', 'connections').action(async () =>
    session.show(await session.look('connections.list', {}), (all) => table(all.map(connectionRow))),
  )

  reading(program, 'top', 'print what an agent is told when a conversation starts', 'top --tool codex')
    .option('--tool <id>', 'leave out what this tool already lists in full, or has switched off')
    .option('--project <dir>', 'the folder that the agent works in', '.')
    .option('--limit <n>', 'how many skills; by default, the setting', wholeNumber)
    .action(async ({ tool: id, project, limit }) =>
      session.show(
        await session.look('agents.top', { tool: id, cwd: project, count: limit }),
        ({ text }) => text,
      ),
    )

  program
    .command('mcp')
    .description('serve the library to an agent over MCP, on standard input and output')
    .option('--tool <id>', 'the tool that it serves, for its switches and the usage figures')
    .addHelpText('after', exampleText('mcp --tool opencode'))
    .action(async ({ tool: id }) => {
      const { openCore } = await import('../open-core.ts')
      const core = openCore({
        env: process.env,
        via: 'mcp',
        programs: session.programs,
        author: `agent (${id ?? 'MCP'})`,
      })
      const { serveMcp } = await import('../../mcp/server.ts')
      await serveMcp(core, id)
      if (id) (await import('../../hooks/in-server.ts')).servePrompts(id, session.programs)
    })
}
