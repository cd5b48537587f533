import { join } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import type { Client } from '#core/foundation/clients/common/client.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { parseSkill } from '#core/foundation/skill-text/document.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'

type Facts = Pick<SkillRow, 'path' | 'link_name' | 'entry_file' | 'finding_count' | 'manual_only'>

const documentOf = ({ path, link_name, entry_file }: Facts) =>
  parseSkill(bytesIfAny(join(path, entry_file)) ?? null, link_name, entry_file)

/** Why the client skips the skill, if it does. Only a skill with findings is read. */
export function loadFault(skill: Facts, rules: Client['skillRules']): Message | undefined {
  if (skill.entry_file !== ENTRY_FILE) return message('finding.entryCase', { file: skill.entry_file })
  if (rules?.reservedNames?.includes(skill.link_name)) return message('list.reservedName')
  if (skill.finding_count === 0 || !rules?.skipsWith) return undefined
  return documentOf(skill).findings.find(({ said }) => rules.skipsWith?.includes(said.code))?.said
}

/** True if the skill's own files keep it from this client's model. Each client looks in another place. */
export function hidesItself(skill: Facts, rules: Client['skillRules']): boolean {
  if (!skill.manual_only || !rules) return false
  const { manualOnly, obeysManualFlag } = rules
  if (manualOnly) return manualOnly.pattern.test(textIfAny(join(skill.path, manualOnly.file)) ?? '')
  return obeysManualFlag === true && documentOf(skill).manualOnly
}
