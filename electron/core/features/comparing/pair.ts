import { Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isInside, isWritable } from '#core/foundation/disk/locate.ts'
import type { Tree } from '#core/foundation/trees/tree.ts'
import { assertPresent, isHeld, requireSkill } from '#core/kernel/skills/skills.ts'
import type { Tool } from '#core/kernel/tools/catalogue.ts'
import { runningTrials } from '#core/services/candidates/running.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import type { Layout } from '#core/features/targets/layout.ts'
import { placesOf, type Place } from './places.ts'

/** One of the two skills, as it is on disk now. */
export interface Side {
  skill: SkillRow
  tree: Tree
  places: Place[]
}

/** A copy in a folder of another name has no row of its own, so that name leads to the skill that it is a copy of. */
function skillCalled(ctx: Context, name: string): SkillRow {
  const sql = `SELECT * FROM sm_skills WHERE uid IN (SELECT skill_uid FROM sm_sightings WHERE name = @name)
    AND NOT EXISTS (SELECT 1 FROM sm_skills WHERE @name IN (id, name))`
  const [only, another] = ctx.db.all<SkillRow>(sql, { name })
  return only && !another ? only : requireSkill(ctx, name)
}

export function readPair(layout: Layout, [first, second]: [string, string]): [Side, Side] {
  const read = (id: string): Side => {
    const skill = assertPresent(skillCalled(layout.ctx, id))
    return { skill, tree: currentTree(layout.ctx, skill), places: placesOf(layout, skill) }
  }
  const [a, b] = [read(first), read(second)]
  if (a.skill.uid === b.skill.uid) throw new Refusal('compare.sameSkill', { skill: a.skill.id })
  return [a, b]
}

export const isVendors = ({ kind }: SkillRow): boolean => !isManaged(kind) && kind !== 'found'

/** The tools that have `dropped` and do not load `kept` wherever they do. */
function toolsWithout(kept: Side, dropped: Side): string[] {
  const missing = dropped.places.flatMap(({ folder: { readers, project } }) =>
    readers.filter(
      (tool) =>
        !kept.places.some(
          ({ folder }) => folder.readers.includes(tool) && (folder.project ?? project) === project,
        ),
    ),
  )
  return [...new Set(missing.map(({ name }) => name))]
}

const globalReaders = ({ places }: Side): Set<Tool> =>
  new Set(places.flatMap(({ folder }) => (folder.project === null ? folder.readers : [])))

export function whyNotKept(layout: Layout, kept: Side, dropped: Side): Message | null {
  const names = { keep: kept.skill.id, drop: dropped.skill.id }
  if (isVendors(dropped.skill)) return message('compare.vendorStays', names)
  const stuck = dropped.places.find(({ stays }) => stays)
  const hasFolderThatGoes =
    dropped.skill.kind === 'library' || dropped.places.some(({ form, stays }) => form === 'folder' && !stays)
  if (stuck && !hasFolderThatGoes)
    return message(stuck.stays === 'tracked' ? 'compare.trackedStays' : 'compare.lockedStays', {
      ...names,
      path: stuck.path,
    })
  if (isInside(kept.skill.path, dropped.skill.path)) return message('compare.inside', names)
  if (isHeld(kept.skill)) return message('compare.held', { skill: names.keep })
  const onTrial = [kept, dropped].find(({ skill }) =>
    runningTrials(layout.ctx).some(({ skill_uid }) => skill_uid === skill.uid),
  )
  if (onTrial) return message('compare.onTrial', { skill: onTrial.skill.id })
  // A plugin's folder changes with each version, so other tools cannot be given a link to it.
  const tools = isVendors(kept.skill) ? toolsWithout(kept, dropped) : []
  if (tools.length === 0) return null
  const unseen = { ...names, tools: tools.join(', ') }
  const [withBoth] = globalReaders(kept).intersection(globalReaders(dropped))
  return withBoth
    ? message('compare.vendorTwice', { ...unseen, tool: withBoth.name, toolId: withBoth.id })
    : message('compare.vendorUnseen', unseen)
}

export const isEditable = (skill: SkillRow): boolean => !isVendors(skill) && isWritable(skill.path)

export function whyNotMerged(layout: Layout, kept: Side, dropped: Side): Message | null {
  if (!isEditable(kept.skill)) return message('compare.notEditable', { skill: kept.skill.id })
  // Its risky lines would reach agents without a review.
  if (isHeld(dropped.skill)) return message('compare.held', { skill: dropped.skill.id })
  return whyNotKept(layout, kept, dropped)
}
