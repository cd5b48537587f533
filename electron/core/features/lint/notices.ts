import { relative } from 'node:path'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { Folders } from './folders.ts'
import { severityOf } from './rules.ts'
import { checkPage, isInstructions } from './skill.ts'

/** Puts the lint errors of a text that is about to be saved into the plan. They never stop the save. */
export function noticeLintErrors(
  draft: Draft,
  skill: SkillRow,
  path: string,
  bytes: Uint8Array | null,
): void {
  if (!isInstructions(skill.path, path)) return
  const subject = { path: skill.path, entryFile: skill.entry_file, linkName: skill.link_name, skill }
  for (const { rule, line, said } of checkPage(subject, path, bytes, new Folders()).faults) {
    if (severityOf(rule) === 'error')
      draft.notice('notice.lintError', { path: relative(skill.path, path), line, finding: said })
  }
}
