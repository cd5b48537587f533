import type { SkillRow } from '#core/foundation/db/rows.ts'
import { errorCode } from '#core/foundation/disk/locate.ts'
import { parseSkill, readEntryBytes } from '#core/foundation/skill-text/document.ts'
import { entryPathOf } from './skills.ts'

/** SKILL.md without its front matter, or `undefined` if it cannot be read just now. */
export function readBody(skill: SkillRow): string | undefined {
  try {
    return parseSkill(readEntryBytes(entryPathOf(skill)), skill.link_name, skill.entry_file).body
  } catch (error) {
    if (errorCode(error) === undefined) throw error
    return undefined
  }
}
