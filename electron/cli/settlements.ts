import { InvalidArgumentError } from '@commander-js/extra-typings'
import { Refusal } from '#shared/errors.ts'
import type { Incoming } from '#shared/model/app.ts'
import type { Settlement } from '#shared/model/sources.ts'
import { readTextFile } from './define.ts'

function mergedFile(text: string, others: [string, string][] = []): [string, string][] {
  const [, path, file] = /^(.+?)=(.+)$/s.exec(text) ?? []
  if (!path || !file) throw new InvalidArgumentError('Give it as PATH=FILE, such as SKILL.md=merged.md.')
  return [...others, [path, file]]
}

export const MERGED_OPTION = [
  '--merged <path=file>',
  'settle a conflict with a text of your own',
  mergedFile,
] as const

type Ways = Partial<Record<'mine' | 'theirs', string[] | true>> & { merged?: [string, string][] }

/** A side without paths settles every conflict that nothing else names. */
export function settlementsOf(
  { skill, conflicts }: Pick<Incoming, 'skill' | 'conflicts'>,
  ways: Ways,
): Record<string, Settlement> {
  if (ways.mine === true && ways.theirs === true) throw new Refusal('error.whichSide')
  const chosen = new Map<string, Settlement>(
    (ways.merged ?? []).map(([path, file]) => [path, { text: readTextFile(file) }]),
  )
  for (const take of ['mine', 'theirs'] as const) {
    const paths = ways[take]
    if (Array.isArray(paths)) for (const path of paths) chosen.set(path, { take })
  }
  const unknown = [...chosen.keys()].find((path) => !conflicts.some((each) => each.path === path))
  if (unknown) throw new Refusal('error.noConflictIn', { skill, path: unknown })
  const take = ways.mine === true ? 'mine' : ways.theirs === true && 'theirs'
  if (take) for (const { path } of conflicts) if (!chosen.has(path)) chosen.set(path, { take })
  return Object.fromEntries(chosen)
}
