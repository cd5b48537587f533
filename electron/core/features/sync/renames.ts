// A renamed skill keeps its folder on the remote, so that lock files and earlier versions see only an edit. The new
// name is in its SKILL.md and its meta file, and the skill here takes it when a person accepts that.
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import type { Tree } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { namesOf } from '#core/services/graph/names.ts'
import { moveSkill, obstacleToRename } from '#core/features/renaming/move.ts'
import { isWellFormed, renameReferences } from '#core/features/renaming/rename.ts'
import { declaredName, type SkillMeta } from './format.ts'
import { syncedSkills } from './state.ts'

/** The remote's name for the skill, if `files` have it and the folder here does not. */
export function newNameOf(
  ctx: Context,
  skill: SkillRow,
  meta: SkillMeta | null,
  files: Tree,
): string | undefined {
  if (!meta || meta.name === skill.link_name || !isWellFormed(meta.name)) return undefined
  return declaredName(ctx, files) === meta.name ? meta.name : undefined
}

export const renameFingerprint = (name: string): string => `rename:${name}`

/** If it cannot, the plan says why, and a later sync offers the name again. */
export function canRename(draft: Draft, skill: SkillRow, name: string): boolean {
  const cause = obstacleToRename(draft, skill, name)
  if (cause) draft.notice('notice.syncRenameBlocked', { skill: skill.id, name, cause })
  return !cause
}

/** Call it after the skill's files are written. */
export async function takeName(draft: Draft, remote: string, skill: SkillRow, name: string): Promise<void> {
  if (!canRename(draft, skill, name)) return
  // The references in synced skills arrive as changes of their own.
  const synced = new Set(syncedSkills(draft.ctx, remote).map(({ skill_uid }) => skill_uid))
  const referrers = await renameReferences(draft, skill, { from: namesOf(skill), to: name }, synced)
  moveSkill(draft, skill, name, referrers)
  draft.consent('consent.rename', { skill: skill.link_name, name })
}
