import { listed, type Listing, type SkillOutline } from '#shared/model/listing.ts'
import type { SkillSummary } from '#shared/model/skill.ts'
import type { Origin } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { originOf } from '#core/kernel/skills/origin.ts'
import { byUid, isHeld, protectionOf, skillByUid } from '#core/kernel/skills/skills.ts'
import { allScorable, evidenceOf, rankSkills, yardstickOf } from '#core/services/ranking/standings.ts'
import { measuredTools, usesIfMeasured } from '#core/services/usage/observed.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { contentsOf, type Contents } from '#core/features/targets/sight.ts'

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

function outline(row: SkillRow, tools: Set<string> | undefined): SkillOutline {
  return {
    id: row.id,
    name: row.name || row.link_name,
    description: row.description,
    path: row.path,
    protection: protectionOf(row),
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

export function summarise(
  row: SkillRow,
  { score, signals }: Pick<SkillSummary, 'score' | 'signals'>,
  tools: Set<string> | undefined,
  measured: Set<string>,
): SkillSummary {
  signals.usage.raw = usesIfMeasured(row.usage_freq, tools, measured)
  return { ...outline(row, tools), score, signals }
}

export function listSkills(ctx: Context, { builtins }: { builtins?: boolean | undefined }): SkillSummary[] {
  const layout = new Layout(ctx)
  const tools = toolsBySkill(layout, contentsOf(layout))
  const measured = measuredTools(ctx)
  return rankSkills(ctx, [...layout.skills.values()])
    .filter(({ row }) => builtins || row.kind !== 'builtin')
    .map((ranked) => summarise(ranked.row, ranked, tools.get(ranked.row.uid), measured))
}

const MINUTE_MS = 60_000

export function listForWindow(ctx: Context, { limit }: { limit?: number | undefined }): Listing {
  // Recency decays all the time. By the minute, a library that has not changed gives the same answer twice.
  const rankedAt = Math.ceil(ctx.now() / MINUTE_MS) * MINUTE_MS
  const layout = new Layout(ctx)
  const rows = allScorable(ctx)
  const tools = toolsBySkill(layout, contentsOf(layout, byUid(rows)))
  const ranking = rankSkills({ ...ctx, now: () => rankedAt }, rows).filter(
    ({ row }) => row.kind !== 'builtin',
  )
  const measured = measuredTools(ctx)
  const skills = ranking.slice(0, limit).flatMap(({ row: { uid } }) => {
    // One at a time, so that 10,000 whole rows are never held together. Another process may have just removed it.
    const row = skillByUid(ctx, uid)
    if (!row) return []
    const uses = usesIfMeasured(row.usage_freq, tools.get(uid), measured)
    return [listed(Object.assign(outline(row, tools.get(uid)), evidenceOf(row), { uses }))]
  })
  return { skills, count: limit ? ranking.length : skills.length, rankedAt, ...yardstickOf(ctx, rows) }
}
