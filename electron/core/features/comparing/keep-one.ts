import { basename } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { SkillRecord } from '#core/foundation/db/rows.ts'
import { isSameTree } from '#core/foundation/trees/diff.ts'
import { hashFolder } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { noticeKeptData } from '#core/kernel/manifests/data-folder.ts'
import { refreshSkills } from '#core/kernel/reading/reading.ts'
import { clearProject, removeSkill } from '#core/kernel/records/skill-rows.ts'
import { recordOf, requireSkills } from '#core/kernel/skills/skills.ts'
import { noticeRemoval } from '#core/services/graph/impact.ts'
import { handOverUses } from '#core/services/usage/replaced.ts'
import { handOverNotes } from '#core/features/lessons/hand-over.ts'
import { handOverAnnotations } from '#core/features/library/hand-over.ts'
import { takeOutOfLibrary } from '#core/features/library/trash.ts'
import { acceptTree } from '#core/features/merging/write-tree.ts'
import { noticeSharedRemoval } from '#core/features/sync/sharing.ts'
import { Adoption } from '#core/features/targets/adoption.ts'
import { plannedFolder } from '#core/features/targets/follow-copies.ts'
import { handOverChoices, hasChoices } from '#core/features/targets/hand-over.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { unplace } from '#core/features/targets/place.ts'
import { reportEffects } from '#core/features/targets/visibility.ts'
import { updateExcludes } from '#core/features/targets/withdraw.ts'
import { contentAfter, pointingToCards, type Content } from './content.ts'
import { reportLosses } from './losses.ts'
import { isEditable, isVendors, readPair, whyNotKept, whyNotMerged, type Side } from './pair.ts'
import { clearPlace, placementsOf, type Place } from './places.ts'
import { canTakeId, takePlainId } from './plain-id.ts'
import { fillPlaces, link, type Survivor } from './relink.ts'
import { handOverToolSwitches } from './switches.ts'

const dirsOf = (places: Place[]): Set<string> => new Set(places.map(({ folder }) => folder.dir))

function giveUp(draft: Draft, { skill, places }: Side): void {
  noticeRemoval(draft, [skill])
  noticeKeptData(draft, [skill])
  noticeSharedRemoval(draft, [skill])
  if (skill.origin) draft.notice('compare.updatesEnd', { skill: skill.id })
  // Links go first: a junction must never outlive the folder that it leads to.
  for (const placement of placementsOf(draft, skill.uid)) unplace(draft, placement, skill.id)
  for (const place of places.filter(({ form, stays }) => form === 'link' && !stays))
    clearPlace(draft, place, skill.id)
  for (const place of places.filter(({ form, stays }) => form === 'folder' && !stays)) {
    if (place.path !== skill.path) clearPlace(draft, place, skill.id)
    // Our link may take its place, so the trash gives it back as a skill of the library.
    else
      draft.trash(place.path, skill.id, {
        record: { ...recordOf(skill), kind: 'library', id: skill.link_name, given_path: null },
      })
  }
  for (const { path, stays } of places)
    if (stays) draft.notice(stays === 'tracked' ? 'compare.trackedCopyStays' : 'compare.copyStays', { path })
  if (skill.kind !== 'library' && !places.some(({ path }) => path === skill.path))
    draft.notice('compare.folderStays', { skill: skill.id, path: skill.path })

  if (isManaged(skill.kind)) return takeOutOfLibrary(draft, [skill])
  draft.about(skill)
  removeSkill(draft, skill)
}

/** Writes the survivor's new files, and adopts it if it is only found. */
function prepare(draft: Draft, layout: Layout, kept: Side, dropped: Side, content: Content): Survivor {
  const { skill, places } = kept
  const isFound = skill.kind === 'found'
  // Of identical copies, one that can move is adopted, so that a merge edits no repository without need.
  const movable = places.filter(
    ({ form, stays, path }) =>
      isFound && form === 'folder' && !stays && hashFolder(path) === hashFolder(skill.path),
  )
  const home = movable.find(({ path }) => path === skill.path) ?? movable[0]
  const before = { ...skill, path: home?.path ?? skill.path }
  const changes = !isSameTree(kept.tree, content.tree)
  if (changes) acceptTree(draft, before, kept.tree, content.tree)
  const copy = changes ? plannedFolder(draft, before) : undefined
  if (canTakeId(draft, layout, kept, dropped.skill)) return takePlainId(draft, skill, copy)

  const seenAt = home ?? places.find(({ path }) => path === skill.path) ?? places[0]
  if (!isFound || !seenAt) return { record: skill, source: skill.path, copy }
  const adoption = new Adoption(draft, layout, new Set([before.path]))
  const record = adoption.take(before.path, basename(seenAt.name), seenAt.folder.dir, skill)
  return { record, source: before.path, copy }
}

/** Makes links of the survivor's own places, which would otherwise be left behind, and gives it the dropped skill's. */
function takeOverPlaces(draft: Draft, layout: Layout, survivor: Survivor, kept: Side, dropped: Side): void {
  const { record } = survivor
  const vacated = dirsOf(dropped.places)
  const hasChanged =
    kept.skill.kind === 'found' || survivor.copy !== undefined || record.path !== kept.skill.path
  for (const place of kept.places) {
    if (place.form === 'ours' || place.path === record.path) continue
    if (place.stays || place.name.includes('/')) {
      if (survivor.copy && place.form === 'folder')
        draft.notice('compare.copyUnchanged', { path: place.path })
    } else if (hasChanged || vacated.has(place.folder.dir)) {
      if (!draft.isVacant(place.path)) clearPlace(draft, place, record.id)
      link(draft, layout, survivor, place, place.name)
    }
  }
  const freed = dropped.places.filter(({ stays }) => !stays)
  fillPlaces(draft, layout, survivor, freed, dirsOf(kept.places))
  if (record.project !== dropped.skill.project) clearProject(draft, record)
}

function needsLibrary(layout: Layout, kept: Side, dropped: Side, content: Content): boolean {
  if (isVendors(kept.skill)) return false
  return (
    isManaged(kept.skill.kind) ||
    !isSameTree(kept.tree, content.tree) ||
    !dirsOf(dropped.places.filter(({ stays }) => !stays)).isSubsetOf(dirsOf(kept.places)) ||
    hasChoices(layout, dropped.skill.uid)
  )
}

/** One skill takes the place of another: in every tool and preset, and with all that was recorded about it. */
export async function planKeepOne(draft: Draft, input: ParsedInput<'skills.keepOne'>): Promise<void> {
  const { ctx } = draft
  await refreshSkills(ctx, requireSkills(ctx, [input.keep, input.drop]))
  const layout = new Layout(ctx)
  const [kept, dropped] = readPair(layout, [input.keep, input.drop])
  const refusal = (input.merge ? whyNotMerged : whyNotKept)(layout, kept, dropped)
  if (refusal) throw Refusal.of(refusal)
  const content: Content = isEditable(kept.skill)
    ? pointingToCards(
        ctx,
        kept,
        contentAfter(ctx, kept, dropped, input.merge ? input.settlements : undefined),
      )
    : { tree: kept.tree, conflicts: [], slugs: new Map() }
  const names = { keep: kept.skill.id, drop: dropped.skill.id }
  if (content.conflicts.length > 0)
    throw new Refusal('compare.conflicts', {
      ...names,
      files: content.conflicts.map(({ path }) => path).join(', '),
    })

  draft.summary = message(input.merge ? 'op.mergeSkills' : 'op.keepOne', names)
  draft.consent('consent.keepOne', names)
  reportLosses(draft, dropped, content)
  const namesOf = ({ places }: Side): Set<string> => new Set(places.map(({ name }) => basename(name)))
  for (const before of namesOf(dropped).difference(namesOf(kept).add(kept.skill.link_name)))
    draft.notice('compare.nameChanges', { before, after: kept.skill.link_name })
  giveUp(draft, dropped)

  // Adoption must not merge the survivor into the skill that it replaces, and may give it that skill's id.
  layout.skills.delete(dropped.skill.uid)
  const survivor = needsLibrary(layout, kept, dropped, content)
    ? prepare(draft, layout, kept, dropped, content)
    : undefined
  layout.skills.set(dropped.skill.uid, dropped.skill)
  const heir: SkillRecord = survivor?.record ?? kept.skill
  draft.about(heir)
  if (survivor) takeOverPlaces(draft, layout, survivor, kept, dropped)

  handOverChoices(draft, layout, dropped.skill, survivor?.record)
  handOverToolSwitches(draft, layout, dropped.skill.uid, heir.uid)
  handOverUses(draft, dropped.skill, heir.uid)
  handOverAnnotations(draft, dropped.skill, heir)
  handOverNotes(draft, dropped.skill, heir, content.slugs)
  updateExcludes(
    draft,
    layout,
    [...kept.places, ...dropped.places].filter(({ stays }) => !stays).map(({ folder }) => folder),
  )
  reportEffects(draft, layout)
  // No tool loses the skill, so the plan must not warn that it is removed.
  for (const effect of draft.effects) Object.assign(effect, { added: [], removed: [] })
}
