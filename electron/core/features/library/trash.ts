import { join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { isManaged, type TrashItem } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRecord, SkillRow, TrashRow } from '#core/foundation/db/rows.ts'
import { selectSkills } from '#core/foundation/db/select-skills.ts'
import { entryAt, linkTextAt, listFolder, existingRealPath } from '#core/foundation/disk/locate.ts'
import { idAllocator } from '#core/foundation/skill-text/names.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { noticeKeptData } from '#core/kernel/manifests/data-folder.ts'
import { refreshSkills } from '#core/kernel/reading/reading.ts'
import { assertManaged, recordOf, requireSkills, summaryOf } from '#core/kernel/skills/skills.ts'
import { noticeRemoval } from '#core/services/graph/impact.ts'
import { withdrawSkills } from '#core/features/targets/withdraw.ts'
import { addSkill, removeSkill } from '#core/kernel/records/skill-rows.ts'
import { unlistFromTrash } from '#core/kernel/journal/discard.ts'

export async function planRemove(draft: Draft, input: { ids: string[] }): Promise<void> {
  const { ctx } = draft
  const chosen = requireSkills(ctx, input.ids).map((skill) => (skill.missing ? skill : assertManaged(skill)))
  const skills = await refreshSkills(ctx, chosen)
  draft.summary = summaryOf('op.remove', skills)
  draft.consents.push(summaryOf('consent.remove', skills))
  noticeRemoval(draft, skills)
  noticeKeptData(draft, skills)
  // Links go first: a junction must never outlive the folder that it leads to.
  withdrawSkills(draft, skills)
  takeOutOfLibrary(draft, skills)
}

/** A library folder goes to the trash, and any other is only forgotten. Take the skills out of the tools first. */
export function takeOutOfLibrary(draft: Draft, skills: SkillRow[]): void {
  const { ctx } = draft
  const linksInLibrary = listFolder(ctx.paths.skills)
    .filter((entry) => entry.isSymbolicLink())
    .map(({ name }) => join(ctx.paths.skills, name))
  for (const skill of skills) {
    draft.about(skill, { reread: isManaged(skill.kind) })
    // Left there, such a link would bring the skill back at the next scan.
    for (const link of linksInLibrary)
      if (existingRealPath(link) === skill.path) draft.unlink(link, skill.id, linkTextAt(link))
    if (skill.kind === 'library' && entryAt(skill.path))
      draft.trash(skill.path, skill.id, { record: recordOf(skill) })
    else draft.changes.push({ action: 'unregister', path: skill.path, skill: skill.id })
    removeSkill(draft, skill)
  }
}

const trashRows = (ctx: Context): TrashRow[] =>
  ctx.db.all('SELECT * FROM sm_trash ORDER BY at DESC, rowid DESC')
const skillIn = (row: TrashRow): SkillRecord | null =>
  row.skill ? (JSON.parse(row.skill) as SkillRecord) : null

export function listTrash(ctx: Context): TrashItem[] {
  return trashRows(ctx)
    .map((row) => ({
      id: row.id,
      at: row.at,
      skill: skillIn(row)?.id ?? null,
      originalPath: row.original_path,
      path: join(ctx.paths.trash, row.location),
    }))
    .filter(({ path }) => entryAt(path))
}

export function planRestore(draft: Draft, input: { id: string }): void {
  const { ctx } = draft
  const row = trashRows(ctx).find((each) => each.id === input.id || skillIn(each)?.id === input.id)
  const from = row && join(ctx.paths.trash, row.location)
  if (!row || !from || !entryAt(from)) throw new Refusal('error.notInTrash', { id: input.id })
  unlistFromTrash(draft, row)

  const removed = skillIn(row)
  if (!removed) {
    if (entryAt(row.original_path))
      throw new Refusal('error.restoreBlocked', { path: row.original_path, from })
    draft.summary = message('op.restore', { name: row.original_path })
    draft.move(from, row.original_path)
    return
  }
  const id = idAllocator(ctx, selectSkills(ctx.db, ['id', 'kind']))(removed.id)
  const record = { ...removed, id, path: join(ctx.paths.skills, id) }
  draft.summary = message('op.restore', { name: id })
  draft.about(record, { reread: true })
  draft.move(from, record.path, id)
  addSkill(draft, record)
  draft.notice('notice.notRelinked', { skill: id })
}
