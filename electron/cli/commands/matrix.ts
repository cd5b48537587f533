import { basename } from 'node:path'
import { rowsOf, type Cell } from '#shared/model/matrix.ts'
import { searchSkills } from '#shared/search.ts'
import { reading, type Cli } from '../define.ts'
import { presetFilter } from '../skill-filters.ts'
import { paragraphs, table } from '../terminal.ts'

const WORDS: Record<Cell, string> = {
  on: 'on',
  global: '(on)',
  'typed-only': 'typed',
  off: 'off',
  unloadable: 'broken',
  absent: '-',
}

const LEGEND = `(on): from the tool's global folder. typed: only when its name is typed. broken: the tool cannot load it.
To change a cell: skills-manager switch on|off SKILL --tool TOOL [--project DIR]`

export function declareMatrix({ program, session }: Cli): void {
  reading(
    program,
    'matrix',
    'show which tool has which skill, globally and in each project',
    'matrix --search test',
  )
    .option('--tool <ids...>', 'only these tools')
    .option('--project <dir>', 'only this project')
    .option('--preset <name>', "only this preset's skills")
    .option('--search <text>', 'only skills with these words')
    .action(async ({ tool, project, preset, search }) => {
      const all = await session.look('skills.list', {})
      const matrix = await session.call('targets.matrix', {
        tools: tool?.flatMap((ids) => ids.split(',')),
        project,
      })
      const cellsOf = rowsOf(matrix)
      const skills = searchSkills(all.filter(await presetFilter(session, preset)), search ?? '')
      const shown = {
        columns: matrix.columns.map((each) => ({
          tool: each.tool,
          toolName: each.toolName,
          project: each.project,
        })),
        rows: skills.map(({ id }) => ({ id, cells: cellsOf(id) })),
      }
      session.show(shown, ({ columns, rows }) => {
        if (rows.length === 0) return 'No skill matches.'
        const grid = table([
          ['', ...columns.map((column) => (column.project ? basename(column.project) : 'global'))],
          ['SKILL', ...columns.map((column) => column.tool)],
          ...rows.map(({ id, cells }) => [id, ...cells.map((cell) => WORDS[cell])]),
        ])
        return paragraphs(grid, LEGEND)
      })
    })
}
