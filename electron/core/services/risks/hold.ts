import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { ReviewItem } from '#shared/model/app.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import type { ManifestEntry } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { isHeld, requireSkill } from '#core/kernel/skills/skills.ts'
import { lookAtRisks } from './look.ts'
import { risksIn, risksInFolder, seriousKeys } from './scan.ts'
import { dismissRisks, holdFor } from '#core/kernel/records/skill-rows.ts'

const HELD = "FROM sm_skills WHERE held_for != '[]' AND NOT missing"

export const countHeld = (ctx: Context): number =>
  ctx.db.get<{ count: number }>(`SELECT count(*) AS count ${HELD}`)?.count ?? 0

export function listHeld(ctx: Context, id: string | null): ReviewItem[] {
  return ctx.db.all<SkillRow>(`SELECT * ${HELD} AND id = coalesce(?, id) ORDER BY id`, id).map((skill) => {
    const dismissed = parseList(skill.dismissed_risks)
    return {
      kind: 'held',
      skill: skill.id,
      risks: risksInFolder(skill.path).filter(({ key }) => !dismissed.includes(key)),
    }
  })
}

/** Old files can bring back a serious risk that nobody has dismissed. A person sees it first. */
export function askAboutRisks(draft: Draft, skill: SkillRow, arriving: ManifestEntry[]): void {
  const dismissed = parseList(skill.dismissed_risks)
  const risks = risksIn(draft.ctx.snapshots, arriving).filter(
    ({ key, severity }) => severity === 'serious' && !dismissed.includes(key),
  )
  if (risks.length === 0 || isHeld(skill)) return
  draft.looks.push(lookAtRisks(skill, risks))
  draft.consent('consent.release', { skill: skill.id })
}

export function planDismissRisks(draft: Draft, input: ParsedInput<'risks.dismiss'>): void {
  const skill = requireSkill(draft.ctx, input.id)
  const risks = risksInFolder(skill.path)
  const unknown = input.keys?.find((key) => !risks.some((risk) => risk.key === key))
  if (unknown) throw new Refusal('error.noSuchRisk', { key: unknown, skill: skill.id })
  const chosen = risks.filter(({ key }) => input.keys?.includes(key) ?? true)
  const dismissed = new Set([...parseList(skill.dismissed_risks), ...chosen.map(({ key }) => key)])
  // The skill may have been edited since it was held, so only the risks that it has now count.
  const held = isHeld(skill) ? seriousKeys(risks).filter((key) => !dismissed.has(key)) : []

  draft.summary = message('op.dismissRisks', { skill: skill.id })
  draft.about(skill)
  dismissRisks(draft, skill, chosen)
  holdFor(draft, skill, held)
  if (!isHeld(skill)) return
  draft.looks.push(lookAtRisks(skill, chosen))
  draft.consent(held.length === 0 ? 'consent.release' : 'consent.dismissRisks', { skill: skill.id })
}
