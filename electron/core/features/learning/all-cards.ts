import type { ParsedInput } from '#shared/commands/index.ts'
import type { ListedCard, SkillCard } from '#shared/model/lessons.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isFolder } from '#core/foundation/disk/locate.ts'
import { requireSkill } from '#core/kernel/skills/skills.ts'
import { readCards } from '#core/services/cards/card-index.ts'
import { requireCard } from '#core/features/editing/cards.ts'
import { proofFor } from './proof.ts'

export function listCards(ctx: Context, skill: Pick<SkillRow, 'uid' | 'path'>): ListedCard[] {
  const cards = readCards(skill)
  return cards.length > 0 ? cards.map(proofFor(ctx, skill.uid)) : []
}

export function showCard(ctx: Context, { id, slug }: ParsedInput<'cards.show'>): SkillCard {
  const skill = requireSkill(ctx, id)
  return { ...proofFor(ctx, skill.uid)(requireCard(skill, slug)), skill: skill.id }
}

export function allCards(ctx: Context, { retired = false }: ParsedInput<'cards.all'>): SkillCard[] {
  // Only the live cards of managed skills are counted. For any others, the folder has to be read.
  const skills = ctx.db.all<Pick<SkillRow, 'uid' | 'id' | 'path'>>(
    `SELECT uid, id, path FROM sm_skills
     WHERE NOT missing AND (card_count > 0 OR kind IN ('found', 'plugin') OR (? AND kind != 'builtin'))
     ORDER BY score DESC, id`,
    Number(retired),
  )
  return skills
    .filter(({ path }) => isFolder(`${path}/references`))
    .flatMap((skill) => listCards(ctx, skill).map((card) => ({ ...card, skill: skill.id })))
    .filter((card) => retired || !card.retired)
}
