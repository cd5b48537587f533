// Which skill a lesson belongs to.
import { basename } from 'node:path'
import type { SuggestedLesson } from '#shared/model/learning.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isChinese } from '#core/foundation/skill-text/dating.ts'
import { isHeld, skillByUid } from '#core/kernel/skills/skills.ts'
import type { Attribution } from '#core/services/usage/attribution.ts'
import type { EventRow } from '#core/services/usage/events.ts'
import type { Occurrence } from './read-back.ts'

/** The chance of a fit that makes a skill the closest. Below it, a new skill is the better place. */
const CLOSE_ENOUGH = 0.5
const MAX_NAME_CHARACTERS = 40

export type Home = Pick<SuggestedLesson, 'skill' | 'skillIs' | 'description'> & { row?: SkillRow }

const takesCards = (skill: SkillRow): boolean =>
  !skill.missing && (isManaged(skill.kind) || skill.kind === 'found')

export function skillInUse(
  ctx: Context,
  attribution: Attribution,
  { tool, load, lesson }: Occurrence,
): SkillRow | undefined {
  if (load === undefined) return undefined
  const event = ctx.db.get<EventRow>('SELECT * FROM sm_events WHERE tool = ? AND id = ?', tool, load)
  const uid = event ? attribution.skillOf(event) : attribution.byName(lesson.skill ?? null)
  return uid === undefined ? undefined : skillByUid(ctx, uid)
}

/** A skill for the lessons about `subject`, or for those that hold everywhere. An earlier lesson may have made it. */
function collection(ctx: Context, subject: string | undefined, chinese: boolean, isSkill = false): Home {
  const words = subject
    ?.toLowerCase()
    .slice(0, MAX_NAME_CHARACTERS)
    .match(/[a-z\d]+/g)
  const skill = [...(words ?? ['general']), 'lessons'].join('-')
  const row = ctx.db.get<SkillRow>('SELECT * FROM sm_skills WHERE id = ?', skill)
  if (row) return { skill, skillIs: 'closest', row }
  const [when, whenInChinese] = !words
    ? ['before starting a task', '在开始一项任务之前']
    : isSkill
      ? [`together with the ${subject} skill`, `与 ${subject} 技能一起`]
      : [`before working on ${subject}`, `在处理 ${subject} 相关的工作之前`]
  const description = chinese
    ? `过去工作中得到的约定和教训。${whenInChinese}使用。`
    : `Conventions and lessons from past work. Use ${when}.`
  return { skill, skillIs: 'new', description }
}

export async function homeFor(
  ctx: Context,
  used: SkillRow | undefined,
  { card }: Occurrence,
  occurrences: Occurrence[],
): Promise<Home> {
  if (used && takesCards(used)) return { skill: used.id, skillIs: 'used', row: used }
  // A plugin's skill is not ours to change, so its lessons go beside it.
  if (used) return collection(ctx, used.name, isChinese(card.title), true)

  const { findSkills } = await import('#core/services/matcher/find.ts')
  const accept = (skill: SkillRow): boolean => takesCards(skill) && !isHeld(skill)
  const text = [card.scenario, card.solution].join('\n')
  const [closest] = await findSkills(ctx, text, { limit: 1, minConfidence: 0, accept })
  const row = closest && closest.fit >= CLOSE_ENOUGH && skillByUid(ctx, closest.uid)
  if (row) return { skill: row.id, skillIs: 'closest', row }
  const [project, another] = new Set(occurrences.map(({ cwd }) => cwd))
  const isOneProject = project && another === undefined && project !== ctx.paths.home
  return collection(ctx, isOneProject ? basename(project) : undefined, isChinese(card.title))
}
