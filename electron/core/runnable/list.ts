import { isManaged } from '#shared/model/skill.ts'
import type { Runnable } from '#shared/model/runnable.ts'
import type { Context } from '../context.ts'
import { requireSkill } from '../library/skills.ts'
import type { SkillRow } from '../storage/rows.ts'
import { readManifest } from './manifest.ts'
import { storedRunnables } from './stored.ts'
import { trustOf } from './trust.ts'

/** Reads each manifest afresh, so that an edit shows at once. */
export function listRunnables(ctx: Context, { id }: { id?: string | undefined }): Runnable[] {
  const skills = id
    ? [requireSkill(ctx, id)]
    : ctx.db.all<SkillRow>(
        'SELECT * FROM sm_skills WHERE uid IN (SELECT skill_uid FROM sm_manifests) ORDER BY id',
      )
  const onPrompt = new Set(storedRunnables(ctx).flatMap((each) => (each.onPrompt ? each.uid : [])))
  return skills.flatMap((skill) => {
    const read = isManaged(skill.kind) && !skill.missing && readManifest(skill.path)
    if (!read) return []
    return {
      id: skill.id,
      ...read,
      trust: trustOf(ctx, skill, skill.path),
      onPrompt: onPrompt.has(skill.uid),
    }
  })
}
