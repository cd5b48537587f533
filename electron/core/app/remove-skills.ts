import { message, type Message } from '#shared/messages.ts'
import { USAGE_WINDOW_DAYS } from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { listIterations } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { requireSkills } from '#core/kernel/skills/skills.ts'
import { allTools } from '#core/kernel/tools/catalogue.ts'
import { tallyUsage } from '#core/services/usage/summary.ts'
import { countOwnLines } from '#core/features/comparing/content.ts'
import { planRemove } from '#core/features/library/trash.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import { noticeSharedRemoval } from '#core/features/sync/sharing.ts'

const MOST_WARNINGS = 8
const NAMESAKES =
  'SELECT * FROM sm_skills WHERE name IN (SELECT value FROM json_each(?)) AND NOT missing ORDER BY id'

/** These bring in text that its source still has. */
const FROM_A_SOURCE = ['op.add', 'op.update', 'op.sync', 'op.acceptSynced', 'op.installProject']

/** A warning if the skill holds work that none of its `namesakes`, which stay, has. */
function warningOfEdits(ctx: Context, skill: SkillRow, namesakes: SkillRow[]): Message | undefined {
  // Any other kind keeps its folder.
  if (skill.kind !== 'library' || skill.missing) return undefined
  const [closest] = namesakes
    .map((other) => ({
      other: other.id,
      count: countOwnLines(ctx.snapshots, currentTree(ctx, skill), currentTree(ctx, other)),
    }))
    .sort((a, b) => a.count - b.count)
  if (closest)
    return closest.count > 0 ? message('remove.ownLines', { skill: skill.id, ...closest }) : undefined
  const isEdited = listIterations(ctx, skill.uid).some(
    ({ iteration, summary }) => iteration > 1 && !FROM_A_SOURCE.includes(summary.code),
  )
  return isEdited ? message('remove.edited', { skill: skill.id }) : undefined
}

function warningsOf({ ctx, effects }: Draft, skills: SkillRow[]): Message[] {
  const leaving = new Set(skills.map(({ uid }) => uid))
  const staying = Map.groupBy(
    ctx.db
      .all<SkillRow>(NAMESAKES, JSON.stringify(skills.map(({ name }) => name)))
      .filter(({ uid }) => !leaving.has(uid)),
    ({ name }) => name,
  )
  // For these, the plan already starts with when they were last used.
  const unlinked = new Set(effects.flatMap(({ removed }) => removed.map(({ id }) => id)))
  const tallies = tallyUsage(ctx, [...leaving.keys()])
  const toolNames = new Map(allTools(ctx).map(({ id, name }) => [id, name]))
  const warnings = skills
    .map((skill) => {
      const tally = tallies.get(skill.uid)
      const tools = [...(tally?.byTool.keys() ?? [])].map((id) => toolNames.get(id) ?? id).join(', ')
      const inUse =
        tally?.uses && !unlinked.has(skill.id)
          ? message('remove.inUse', { skill: skill.id, count: tally.uses, days: USAGE_WINDOW_DAYS, tools })
          : undefined
      return [inUse, warningOfEdits(ctx, skill, staying.get(skill.name) ?? [])].filter(
        (each) => each !== undefined,
      )
    })
    .filter((own) => own.length > 0)
  const more = warnings.length - MOST_WARNINGS
  return [
    ...warnings.slice(0, MOST_WARNINGS).flat(),
    ...(more > 0 ? [message('remove.more', { count: more })] : []),
  ]
}

/** Removes skills. It says first which are in use or edited, and which of the removals will reach the team. */
export async function planRemoveSkills(draft: Draft, input: { ids: string[] }): Promise<void> {
  await planRemove(draft, input)
  const skills = requireSkills(draft.ctx, input.ids)
  draft.consents.unshift(...warningsOf(draft, skills))
  noticeSharedRemoval(draft, skills)
}
