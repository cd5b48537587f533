import type { Fit, Suggestion } from '#shared/model/fit.ts'
import { changing, wholeNumber, type Cli } from '../define.ts'
import { table } from '../terminal.ts'

function fitText(suggestions: Suggestion[], { projects }: Fit): string {
  const gaps = [...new Set(projects.flatMap((project) => project.gaps))]
  const rows = suggestions.map(({ id, reason }) => [id, reason])
  return [
    rows.length > 0
      ? table([['ID', 'WHY'], ...rows])
      : 'No unused skill fits your dependencies or past prompts.',
    ...gaps
      .slice(0, 1)
      .map(
        (first) =>
          `\nYou have no skill for ${gaps.join(', ')}.\nTo look for one: skills-manager discover "${first}"`,
      ),
  ].join('\n')
}

export function declareSuggest({ program, session }: Cli): void {
  changing(program, 'suggest', 'find unused skills that fit your projects and prompts', 'suggest --project .')
    .option('--project <dir>', 'only for this project')
    .option('--limit <n>', 'show at most this many', wholeNumber, 20)
    .option('--preset', "make the project's preset from the best, and apply it there")
    .option('--tool <ids...>', 'with --preset: for these tools, and not those that you use there')
    .action(async ({ project, limit, preset, tool }, command) => {
      if (tool && !preset) command.error('error: --tool goes with --preset')
      if (preset) {
        await session.look('fit.refresh', { project: project ?? '.', wait: true })
        return session.change('fit.preset', { project: project ?? '.', tools: tool })
      }
      const fit = await session.look('fit.refresh', { project, wait: true })
      session.show(fit.suggestions.slice(0, limit), (suggestions) => fitText(suggestions, fit))
    })
}
