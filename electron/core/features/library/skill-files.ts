import type { CommandResult, ParsedInput } from '#shared/commands/index.ts'
import type { SkillDetail, SkillFile } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { surveyFolder } from '#core/foundation/trees/survey.ts'
import { requireSkill } from '#core/kernel/skills/skills.ts'
import { risksInFolder } from '#core/services/risks/scan.ts'

export const filesOf = (skill: SkillRow): SkillFile[] =>
  surveyFolder(skill.path).entries.map(({ path, stats }) => ({ path, size: stats.size }))

export const risksOf = (skill: SkillRow, files: SkillFile[]): SkillDetail['risks'] =>
  (files.length > 0 ? risksInFolder(skill.path) : []).map((risk) => ({
    ...risk,
    dismissed: parseList(skill.dismissed_risks).includes(risk.key),
  }))

/** The part of `skills.show` that needs no other skill. */
export function listFiles(
  ctx: Context,
  { id, withRisks }: ParsedInput<'files.list'>,
): CommandResult<'files.list'> {
  const skill = requireSkill(ctx, id)
  const files = filesOf(skill)
  return { id: skill.id, files, ...(withRisks && { risks: risksOf(skill, files) }) }
}
