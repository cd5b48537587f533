import { join } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isInside, isReadable, realPath } from '#core/foundation/disk/locate.ts'
import { isAlwaysKept, surveyFolder } from '#core/foundation/trees/survey.ts'
import { MAX_SKILL_FILES, MAX_SNAPSHOT_FILE_BYTES } from '#core/foundation/trees/tree.ts'
import { debtsOf, mustWait } from '#core/kernel/history/allowance.ts'
import { shortList } from '../../foundation/disk/text.ts'

const MOST_NAMED = 3

/** For each cause, the parts of a skill that its history does not cover, or covers less often. */
export function historyGaps(ctx: Context, skill: SkillRow): Message[] {
  const { entries, gaps } = surveyFolder(skill.path)
  const folders = (cause: string): string[] =>
    gaps.flatMap((gap) => (gap.cause === cause ? gap.folder || './' : []))
  const files = entries.filter(({ stats }) => stats.isFile())
  const leadsOut = (path: string): boolean =>
    !isInside(realPath(join(skill.path, path)), realPath(skill.path))
  const parts = {
    'doctor.history.bulk': folders('bulk'),
    'doctor.history.unreadable': [
      ...folders('unreadable'),
      ...files.flatMap(({ path }) => (isReadable(join(skill.path, path)) ? [] : path)),
    ],
    'doctor.history.large': files.flatMap(({ path, stats }) =>
      stats.size > MAX_SNAPSHOT_FILE_BYTES ? path : [],
    ),
    'doctor.history.linked': entries.flatMap(({ path, stats }) =>
      stats.isSymbolicLink() && (isAlwaysKept(path) || path === 'references') && leadsOut(path) ? path : [],
    ),
    'doctor.history.busy': [...debtsOf(ctx, skill.uid).values()].flatMap((debt) =>
      mustWait(ctx, debt) ? debt.path : [],
    ),
  }
  const limits = { files: MAX_SKILL_FILES, megabytes: MAX_SNAPSHOT_FILE_BYTES / 1e6 }
  return (Object.keys(parts) as (keyof typeof parts)[]).flatMap((code) => {
    const all = [...new Set(parts[code])]
    const paths = shortList(all, MOST_NAMED)
    return all.length > 0 ? message(code, { skill: skill.id, paths, ...limits }) : []
  })
}
