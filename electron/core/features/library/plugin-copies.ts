import { join } from 'node:path'
import type { SkillRecord, SkillRow } from '#core/foundation/db/rows.ts'
import { idAllocator } from '#core/foundation/skill-text/names.ts'
import { hashFolder } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { addSkill } from '#core/kernel/records/skill-rows.ts'
import { newRecord } from '#core/kernel/skills/skills.ts'
import { handOverUses } from '#core/services/usage/replaced.ts'
import type { Layout } from '#core/features/targets/layout.ts'
import { trackedCopyOf } from '#core/features/targets/place.ts'
import { arrivingFolders } from '#core/features/targets/planned-layout.ts'

/**
 * Gives plugins' skills a place in the library, and returns those skills by the uid of the plugin's. Each gets the
 * uses of the plugin's skill. Where the library has the very same skill, no copy is made.
 */
export function copyPluginSkills(draft: Draft, layout: Layout, skills: SkillRow[]): Map<string, SkillRecord> {
  const { ctx } = draft
  const all = [...layout.skills.values()]
  const allocateId = idAllocator(ctx, all)
  const inLibrary = Map.groupBy<string, SkillRecord>(
    all.filter(({ kind, missing }) => kind === 'library' && !missing),
    ({ link_name }) => link_name,
  )
  const arriving = arrivingFolders(draft)
  const twinOf = (skill: SkillRow): SkillRecord | undefined =>
    inLibrary
      .get(skill.link_name)
      ?.find(({ path }) => hashFolder(arriving.get(path) ?? path) === hashFolder(skill.path))

  function copyOf({ link_name, path: from, source_url, pinned, tags, note }: SkillRow): SkillRecord {
    const id = allocateId(link_name)
    const path = join(ctx.paths.skills, id)
    const record = newRecord(ctx, { id, kind: 'library', path, link_name, source_url, pinned, tags, note })
    const { fill, treeHash } = trackedCopyOf(from)
    draft.place({ action: 'add', path, from, skill: id }, fill, treeHash)
    addSkill(draft, record)
    draft.about(record, { reread: true })
    return record
  }

  return new Map(
    skills.map((skill) => {
      const record = twinOf(skill) ?? copyOf(skill)
      handOverUses(draft, skill, record.uid)
      return [skill.uid, record]
    }),
  )
}
