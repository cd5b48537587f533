import { existsSync } from 'node:fs'
import type { ParsedInput } from '#shared/commands/index.ts'
import type { Match } from '#shared/model/agents.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isInside, realPath } from '#core/foundation/disk/locate.ts'
import { expandPath } from '#core/foundation/disk/paths.ts'
import { indexFile } from './index-file.ts'
import { refreshMatchIndex } from './refresh.ts'
import { searchSkills } from './search.ts'

export async function matchSkills(
  ctx: Context,
  { text, limit, minConfidence, cwd }: ParsedInput<'agents.match'>,
): Promise<Match[]> {
  const folder = cwd === undefined ? undefined : realPath(expandPath(ctx.paths.home, cwd))
  const accept = ({ project }: SkillRow): boolean =>
    project === null || (folder !== undefined && isInside(folder, project))
  const search = async (): Promise<Match[]> => {
    await refreshMatchIndex(ctx)
    return searchSkills(ctx, text, { limit, minConfidence, accept }).map(({ uid: _uid, ...match }) => match)
  }
  const matches = await search()
  // A search that meets damage discards the index.
  return existsSync(indexFile(ctx.paths)) ? matches : search()
}
