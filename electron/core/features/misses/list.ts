import type { ParsedInput } from '#shared/commands/index.ts'
import type { Miss, Misses } from '#shared/model/misses.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import { requireSkill } from '#core/kernel/skills/skills.ts'
import { findMisses, missesOf, type FoundMiss } from './find.ts'
import { findMisfires } from './misfires.ts'
import { hasCase } from './save.ts'

const groupOf = ({ skill, tool, project, cause, rival, fix, isInferred }: FoundMiss): string =>
  JSON.stringify([skill.uid, tool.id, project, cause, rival, fix, isInferred])

function asOne(group: FoundMiss[]): Miss[] {
  if (!group[0]) return []
  const { skill, tool, project, cause, rival, fix, isInferred } = group[0]
  const isCase = hasCase(skill)
  return [
    {
      skill: skill.id,
      tool: tool.id,
      toolName: tool.name,
      project,
      cause,
      rival,
      isInferred,
      fix,
      needsAdopting: skill.kind === 'found',
      canSave: isManaged(skill.kind) || skill.kind === 'found',
      prompts: group.map(({ key, text, at }) => ({ key, text, at, isSaved: isCase(text) })),
    },
  ]
}

/** What can be fixed comes first, and then what was missed most often. */
export async function listMisses(ctx: Context, { id }: ParsedInput<'misses.list'>): Promise<Misses> {
  const skill = id === undefined ? undefined : requireSkill(ctx, id)
  if (!readSettings(ctx).readPrompts) return { isOn: false, misses: [], misfires: [] }
  const found = await (skill ? missesOf(ctx, skill) : findMisses(ctx, () => true))
  const isUnused = skill?.last_used === null
  return {
    isOn: true,
    misses: [...Map.groupBy(found, groupOf).values()]
      .flatMap(asOne)
      .sort((a, b) => Number(!a.fix) - Number(!b.fix) || b.prompts.length - a.prompts.length),
    misfires: isUnused ? [] : findMisfires(ctx, skill?.uid),
  }
}
