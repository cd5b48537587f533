// Gives a skill another id and folder, and takes its links, copies and switches along. It edits none of its files.
import { basename, dirname, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { fold } from '#shared/fold.ts'
import { message, type Message } from '#shared/messages.ts'
import type { PlacementRow, SightingRow, SkillRow } from '#core/foundation/db/rows.ts'
import {
  entryAt,
  existingRealPath,
  isFolder,
  isWritable,
  linkTextAt,
  listFolder,
} from '#core/foundation/disk/locate.ts'
import { editableText } from '#core/foundation/disk/text.ts'
import { trackedIn } from '#core/foundation/git/local.ts'
import { encodeLike, withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { withFrontMatterValue } from '#core/foundation/skill-text/set-field.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { ownershipOf, pathOfPlacement } from '#core/kernel/reading/ownership.ts'
import { forgetPlacement, recordPlacement, updatePlacement } from '#core/kernel/records/placement-rows.ts'
import { renameSkill } from '#core/kernel/records/skill-rows.ts'
import { managedPlaces } from '#core/kernel/skills/skills.ts'
import { servingCanary } from '#core/services/candidates/canary.ts'
import { trialOf } from '#core/services/candidates/running.ts'
import { plannedFolder } from '#core/features/targets/follow-copies.ts'
import { place, trackedCopyOf, unplace } from '#core/features/targets/place.ts'
import { layoutAfter, rowsAfter } from '#core/features/targets/planned-layout.ts'
import { updateExcludes } from '#core/features/targets/withdraw.ts'
import { carryHidden, carrySwitches } from './switches.ts'

const placementsOf = (draft: Draft, { uid }: SkillRow): PlacementRow[] =>
  rowsAfter(
    draft,
    'sm_placements',
    draft.ctx.db.all<PlacementRow>('SELECT * FROM sm_placements WHERE skill_uid = ?', uid),
  ).filter(({ skill_uid, pinned }) => skill_uid === uid && !pinned)

/** Why the skill cannot take this name now, if it cannot. */
export function obstacleToRename(draft: Draft, skill: SkillRow, name: string): Message | undefined {
  const { ctx } = draft
  const holder = rowsAfter(draft, 'sm_skills', managedPlaces(ctx)).find(
    ({ uid, id }) => uid !== skill.uid && fold(id) === fold(name),
  )
  if (holder) return message('rename.nameTaken', { name, path: holder.path })
  if (trialOf(ctx, skill) ?? servingCanary(ctx, skill)) return message('rename.onTrial', { skill: skill.id })
  const placed = placementsOf(draft, skill).map(pathOfPlacement)
  const path = [...placed, ...(skill.kind === 'library' ? [skill.path] : [])]
    .filter((each) => fold(basename(each)) !== fold(name))
    .map((each) => join(dirname(each), name))
    .find((each) => !draft.isVacant(each) && !placed.includes(each))
  return path === undefined ? undefined : message('rename.nameTaken', { name, path })
}

function assertVacant(draft: Draft, path: string, leaving: string): void {
  if (fold(path) !== fold(leaving) && !draft.isVacant(path))
    throw new Refusal('rename.nameTaken', { name: basename(path), path })
}

function moveFolder(draft: Draft, from: string, to: string, skill: string): void {
  if (from === to) return
  assertVacant(draft, to, from)
  if (fold(from) !== fold(to)) return draft.move(from, to, skill)
  // A disk that ignores case finds the old folder under the new name.
  const aside = join(dirname(to), `.${basename(to)}.renaming`)
  draft.move(from, aside, skill)
  draft.move(aside, to, skill)
}

/** A folder that is used in place keeps its name if that is not the skill's, or if more than the skill goes by it. */
function newPathOf(draft: Draft, skill: SkillRow, name: string): string {
  const { kind, path, given_path, link_name } = skill
  const renamed = join(dirname(path), name)
  if (kind === 'library' || renamed === path) return renamed
  const isOnlyTheSkill = basename(path) === link_name && !given_path && !entryAt(join(path, '.git'))
  if (isOnlyTheSkill && isWritable(dirname(path))) {
    draft.consent('rename.movesInPlace', { path })
    return renamed
  }
  draft.notice('rename.folderStays', { path })
  return path
}

/** Someone's edits in a copy move with it. */
function moveEditedCopy(draft: Draft, placement: PlacementRow, skill: SkillRow, name: string): void {
  const [from, to] = [pathOfPlacement(placement), join(placement.dir, name)]
  const entry = join(from, skill.entry_file)
  const bytes = entryAt(entry)?.isFile() ? draft.read(entry) : null
  const text = bytes && editableText(bytes)
  const named = text && withFrontMatterValue(withLineFeeds(text), ['name'], skill.name)
  if (named) draft.write(entry, encodeLike(bytes, named), skill.id)
  draft.notice('notice.editedCopyBehind', { path: to })
  if (from === to) return
  moveFolder(draft, from, to, skill.id)
  forgetPlacement(draft, placement)
  recordPlacement(draft, { ...placement, name })
}

/** The user's own links to the skill, in the library and in tools' folders. Other places are named in the plan. */
function ownLinksOf(draft: Draft, skill: SkillRow): string[] {
  const { db, env, paths } = draft.ctx
  const inLibrary = listFolder(paths.skills)
    .filter((entry) => entry.isSymbolicLink())
    .map(({ name }) => join(paths.skills, name))
    .filter((path) => existingRealPath(path) === skill.path)
  const sighted = db.all<SightingRow>('SELECT * FROM sm_sightings WHERE skill_uid = ?', skill.uid)
  const inTools = sighted.flatMap(({ dir, name, real_path }) => {
    const path = join(dir, name)
    if (path === skill.path || !entryAt(path)) return []
    const isLink = real_path === skill.path && linkTextAt(path) !== undefined
    if (isLink && isWritable(dirname(path)) && !trackedIn(env, dirname(path))(basename(path))) return path
    draft.consent(real_path === skill.path ? 'rename.linkLeft' : 'rename.copyLeft', { path })
    return []
  })
  return [...new Set([...inLibrary, ...inTools])]
}

/**
 * Call it after the draft has written the skill's files, at their old paths. `referrers` are the uids of the skills
 * whose references to it the draft changes. Returns the skill as it will be.
 */
export function moveSkill(draft: Draft, skill: SkillRow, name: string, referrers: string[] = []): SkillRow {
  const { ctx } = draft
  const obstacle = obstacleToRename(draft, skill, name)
  if (obstacle) throw Refusal.of(obstacle)
  const layout = layoutAfter(draft)
  const renamed = { ...skill, id: name, link_name: name, name, path: newPathOf(draft, skill, name) }
  const rows = placementsOf(draft, skill)
  const placements = rows.map((row) => ({ row, ownership: ownershipOf(ctx, pathOfPlacement(row), row) }))
  const ownLinks = ownLinksOf(draft, skill)
  const copy = plannedFolder(draft, skill)

  // Links go first: a junction must never outlive the folder that it leads to.
  for (const { row, ownership } of placements)
    if (ownership === 'edited') moveEditedCopy(draft, row, renamed, name)
    else unplace(draft, row, skill.id)
  for (const path of ownLinks) draft.unlink(path, skill.id)
  moveFolder(draft, skill.path, renamed.path, name)
  const filled = new Set(renamed.path === skill.path ? [] : [dirname(renamed.path)])
  for (const { row, ownership } of placements) {
    const { dir, mode, adopted } = row
    if (ownership === 'edited' || ownership === 'foreign' || filled.has(dir) || !isFolder(dir)) continue
    filled.add(dir)
    place(draft, renamed, dir, name, mode, () => copy ?? trackedCopyOf(skill.path))
    if (adopted) updatePlacement(draft, { dir, name }, { adopted })
  }
  for (const link of ownLinks) {
    const dir = dirname(link)
    if (filled.has(dir)) continue
    filled.add(dir)
    assertVacant(draft, join(dir, name), link)
    draft.link(join(dir, name), renamed.path, name)
  }

  const pinned = ctx.db.all<PlacementRow>(
    'SELECT * FROM sm_placements WHERE skill_uid = ? AND pinned',
    skill.uid,
  )
  for (const path of pinned.map(pathOfPlacement)) draft.notice('pin.stays', { path })

  const moved = new Set([...rows.map(pathOfPlacement), ...ownLinks])
  if (renamed.path !== skill.path) moved.add(skill.path)
  carrySwitches(draft, layout, renamed, moved)
  carryHidden(draft, skill, renamed)
  updateExcludes(draft, layout, rows)
  renameSkill(draft, skill, { id: name, link_name: name, path: renamed.path })
  draft.about(renamed, { reread: true })
  const { uid: skill_uid, id, link_name } = skill
  const at = ctx.now()
  draft.put('sm_renames', {
    skill_uid,
    id,
    link_name,
    name: skill.name,
    referrers: JSON.stringify(referrers),
    at,
  })
  return renamed
}
