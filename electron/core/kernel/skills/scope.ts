import type { LightContext } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isInside } from '#core/foundation/disk/locate.ts'

/** Tells whether a skill is meant for work in these projects: it is global, or theirs, or they hold a copy of it. */
export function isForProjects(
  { db }: LightContext,
  projects: string[],
): (skill: Pick<SkillRow, 'uid' | 'project'>) => boolean {
  let copied: Set<string> | undefined
  const readCopied = (): Set<string> =>
    new Set(
      projects.flatMap((project) =>
        db
          .all<{ dir: string; skill_uid: string }>(
            'SELECT dir, skill_uid FROM sm_sightings WHERE dir > @project AND dir < @project || char(1114111)',
            { project },
          )
          .flatMap(({ dir, skill_uid }) => (isInside(dir, project) ? skill_uid : [])),
      ),
    )
  return ({ uid, project }) =>
    project === null || projects.includes(project) || (copied ??= readCopied()).has(uid)
}
