import type { SkillSummary } from '#shared/model/skill.ts'
import type { Context } from '../context.ts'
import { rankSkills } from '../ranking/standings.ts'
import { parseList, type SkillRow } from '../storage/rows.ts'
import { Layout } from '../targets/layout.ts'
import { contentsOf, type Contents } from '../targets/sight.ts'
import { isHeld, protectionOf } from './skills.ts'
import type { Origin } from '#shared/model/sources.ts'
import { originOf } from '../sources/origin.ts'

export function toolsBySkill(layout: Layout, contents: Contents): Map<string, Set<string>> {
  const tools = new Map<string, Set<string>>()
  for (const { dir, readers } of layout.folders) {
    for (const uid of contents.get(dir)?.values() ?? []) {
      const seenBy = tools.get(uid) ?? new Set()
      for (const { id } of readers) seenBy.add(id)
      tools.set(uid, seenBy)
    }
  }
  return tools
}

function shownOrigin(row: SkillRow): Origin | null {
  const origin = originOf(row)
  return (
    origin && {
      kind: origin.kind,
      url: origin.url,
      ref: origin.ref,
      path: origin.path,
      revision: origin.revision,
    }
  )
}

export function summarise(
  { row, score, signals }: ReturnType<typeof rankSkills<SkillRow>>[number],
  tools: Set<string> | undefined,
): SkillSummary {
  return {
    id: row.id,
    name: row.name || row.link_name,
    description: row.description,
    path: row.path,
    score,
    protection: protectionOf(row),
    signals,
    kind: row.kind,
    missing: row.missing === 1,
    category: row.category,
    tags: parseList(row.tags),
    pinned: row.pinned === 1,
    project: row.project,
    source: row.source_url,
    lastUsed: row.last_used,
    weeklyUses: JSON.parse(row.weekly_uses) as number[],
    listingTokens: row.listing_tokens,
    tools: [...(tools ?? [])].sort(),
    findingCount: row.finding_count,
    origin: shownOrigin(row),
    update: row.update_state,
    held: isHeld(row),
  }
}

export function listSkills(ctx: Context, { builtins }: { builtins?: boolean | undefined }): SkillSummary[] {
  const layout = new Layout(ctx)
  const tools = toolsBySkill(layout, contentsOf(layout))
  return rankSkills(ctx, [...layout.skills.values()])
    .filter(({ row }) => builtins || row.kind !== 'builtin')
    .map((ranked) => summarise(ranked, tools.get(ranked.row.uid)))
}
