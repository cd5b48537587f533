import type { Discovery } from '#shared/model/sources.ts'
import { reading, type Cli } from '../define.ts'
import { table } from '../terminal.ts'

function discoveryTable(found: Discovery[]): string {
  if (found.length === 0) return 'skills.sh has no skill that matches. Try other words.'
  return table([
    ['SKILL', 'INSTALLS', 'TO INSTALL'],
    ...found.map(({ name, installs, source, skillId, installedAs }) => [
      name,
      installs ?? '-',
      installedAs ? `(installed as ${installedAs})` : `skills-manager add ${source} --skill ${skillId}`,
    ]),
  ])
}

export function declareDiscover({ program, session }: Cli): void {
  reading(
    program,
    'discover <text...>',
    'search skills.sh for skills to install',
    'discover code review',
  ).action(async (words) =>
    session.show(await session.call('discover.search', { query: words.join(' ') }), discoveryTable),
  )
}
