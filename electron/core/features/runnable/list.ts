import type { Runnable } from '#shared/model/runnable.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { readManifest } from '#core/kernel/manifests/read.ts'
import { MANIFEST_FILE, storedRunnables, type StoredRunnable } from '#core/kernel/manifests/stored.ts'
import { requireSkill } from '#core/kernel/skills/skills.ts'
import { foldersInService, servingCanary } from '#core/services/candidates/canary.ts'
import { trustedCode, trustOf } from './trust/check.ts'

function servedOf(ctx: Context, runnable: StoredRunnable | undefined): Runnable['served'] {
  const canary = runnable && servingCanary(ctx, runnable)
  if (!canary) return null
  const trusted = foldersInService(ctx.paths, canary).every((folder) => trustedCode(ctx, runnable, folder))
  return { manifest: runnable.manifest, trusted }
}

/** Reads each manifest afresh, so that an edit shows at once. */
export function listRunnables(ctx: Context, { id }: { id?: string | undefined }): Runnable[] {
  const stored = new Map(storedRunnables(ctx).map((each) => [each.uid, each]))
  const skills = id
    ? [requireSkill(ctx, id)]
    : ctx.db.all<SkillRow>(
        `SELECT * FROM sm_skills
         WHERE uid IN (SELECT skill_uid FROM sm_manifests UNION SELECT value FROM json_each(?)) ORDER BY id`,
        JSON.stringify([...stored.keys()]),
      )
  return skills.flatMap((skill) => {
    const read = isManaged(skill.kind) && !skill.missing && readManifest(skill.path)
    const { file = MANIFEST_FILE, manifest = null, problems = [] } = read || {}
    const served = servedOf(ctx, stored.get(skill.uid))
    if (!read && !served) return []
    return {
      id: skill.id,
      file,
      manifest,
      problems,
      trust: trustOf(ctx, skill, skill.path),
      onPrompt: stored.get(skill.uid)?.onPrompt ?? false,
      served,
    }
  })
}
