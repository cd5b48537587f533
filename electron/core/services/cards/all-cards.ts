import type { ParsedInput } from '#shared/commands/index.ts'
import type { SkillCard } from '#shared/model/lessons.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isFolder } from '#core/foundation/disk/locate.ts'
import { readCards } from './card-index.ts'

export function allCards(ctx: Context, { retired = false }: ParsedInput<'cards.all'>): SkillCard[] {
  // Only the live cards of managed skills are counted. For any others, the folder has to be read.
  const skills = ctx.db.all<Pick<SkillRow, 'id' | 'path'>>(
    `SELECT id, path FROM sm_skills
     WHERE NOT missing AND (card_count > 0 OR kind IN ('found', 'plugin') OR (? AND kind != 'builtin'))
     ORDER BY score DESC, id`,
    Number(retired),
  )
  return skills
    .filter(({ path }) => isFolder(`${path}/references`))
    .flatMap((skill) => readCards(skill).map((card) => ({ ...card, skill: skill.id })))
    .filter((card) => retired || !card.retired)
}
