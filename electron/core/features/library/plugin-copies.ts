import { join } from 'node:path'
import type { SkillRecord, SkillRow } from '#core/foundation/db/rows.ts'
import { idAllocator } from '#core/foundation/skill-text/names.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { addSkill } from '#core/kernel/records/skill-rows.ts'
import { newRecord } from '#core/kernel/skills/skills.ts'
import { handOverUses } from '#core/services/usage/replaced.ts'
import type { Layout } from '#core/features/targets/layout.ts'
import { trackedCopyOf } from '#core/features/targets/place.ts'

/**
 * Gives plugins' skills a place in the library, and returns those skills by the uid of the plugin's. Each gets the
 * uses of the plugin's skill. Where the library has the very same skill, no copy is made.
 */
export function copyPluginSkills(draft: Draft, layout: Layout, skills: SkillRow[]): Map<string, SkillRecord> {
  const { ctx } = draft
  const all = [...layout.skills.values()]
  const allocateId = idAllocator(ctx, all)
  const keyOf = ({ link_name, tree_hash }: SkillRow): string => `${link_name} ${tree_hash}`
  const twins = new Map<string, SkillRecord>(
    all.filter(({ kind, missing }) => kind === 'library' && !missing).map((skill) => [keyOf(skill), skill]),
  )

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
      const record = twins.get(keyOf(skill)) ?? copyOf(skill)
      twins.set(keyOf(skill), record)
      handOverUses(draft, skill, record.uid)
      return [skill.uid, record]
    }),
  )
}
