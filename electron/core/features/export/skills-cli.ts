import { parse } from 'yaml'
import { z } from 'zod'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { readEntryBytes } from '#core/foundation/skill-text/document.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { entryPathOf } from '#core/kernel/skills/skills.ts'

const requiredFields = z.object({ name: z.string().min(1), description: z.string().min(1) })

/** The name that the `skills` CLI would read. It is stricter than we are: exact file name, UTF-8 and valid YAML. */
function nameSeenBySkillsCli(skill: SkillRow): string | undefined {
  if (skill.entry_file !== ENTRY_FILE) return undefined
  const text = readEntryBytes(entryPathOf(skill))?.toString() ?? ''
  const block = /^\uFEFF?---\r?\n(.*?)\r?\n---/s.exec(text)?.[1] ?? ''
  try {
    return requiredFields.parse(parse(block, { logLevel: 'error' })).name
  } catch {
    return undefined
  }
}

export function reportSkippedBySkillsCli(draft: Draft, skills: SkillRow[]): void {
  const holders = new Map<string, string>()
  for (const skill of skills) {
    const name = nameSeenBySkillsCli(skill)
    const other = name && holders.get(name)
    if (!name) draft.notice('export.skillsCliSkips', { skill: skill.id })
    else if (other) draft.notice('export.skillsCliTakesOne', { skill: skill.id, other, name })
    else holders.set(name, skill.id)
  }
}
