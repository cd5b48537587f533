import type { OtherApp } from '#shared/model/sources.ts'
import { changing, type Cli } from '../define.ts'
import { table } from '../terminal.ts'

const appRow = ({ path, counts, pending }: OtherApp): string[] => [
  path,
  pending ? 'has more' : 'taken over',
  Object.entries(counts)
    .map(([kind, count]) => `${kind} ${count}`)
    .join(', '),
]

export function declareTakeover({ program, session }: Cli): void {
  changing(
    program,
    'takeover',
    "import another app's sources, tags, presets, projects and custom tools",
    'takeover --dry-run',
  )
    .option('--list', 'only list the other apps that share the library folder')
    .action(async ({ list }) => {
      if (!list) return session.change('takeover.apply', {})
      session.show(
        await session.look('takeover.find', {}),
        (apps) => table(apps.map(appRow)) || 'No other app shares the library folder.',
      )
    })
}
