import type { SkillOutline } from '#shared/model/listing.ts'
import type { SkillSummary, VariantOf } from '#shared/model/skill.ts'
import type { Origin } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { originOf } from '#core/kernel/skills/origin.ts'
import { isHeld, protectionOf } from '#core/kernel/skills/skills.ts'
import { rankSkills } from '#core/services/ranking/standings.ts'
import { useCounter, type UseCounter } from '#core/features/targets/measured-uses.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { skillsBehindCommands } from '#core/features/targets/skill-commands.ts'
import { ToolLists, type ToolsOfSkill } from '#core/features/targets/tool-lists.ts'
import { contentsOf, type Contents } from '#core/features/targets/contents.ts'

export function toolsBySkill(layout: Layout, contents: Contents): Map<string, ToolsOfSkill> {
  const tools = new ToolLists(layout, contents).toolsBySkill()
  for (const { tool, uid } of skillsBehindCommands(layout.ctx)) {
    const ofSkill: ToolsOfSkill = tools.get(uid) ?? new Map()
    if (!ofSkill.has(tool)) tools.set(uid, ofSkill.set(tool, 'hidden'))
  }
  return tools
}

function shownOrigin(row: SkillRow): Origin | null {
  const origin = originOf(row)
  if (!origin) return null
  const { kind, url, ref, path, revision } = origin
  return { kind, url, ref, path, revision }
}

export function outline(row: SkillRow, tools: ToolsOfSkill | undefined): SkillOutline {
  const ids = [...(tools?.keys() ?? [])].sort()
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
    tools: ids,
    hiddenIn: ids.filter((id) => tools?.get(id) === 'hidden'),
    findingCount: row.finding_count,
    origin: shownOrigin(row),
    update: row.update_state,
    held: isHeld(row),
    variantOf: row.variant_of ? (JSON.parse(row.variant_of) as VariantOf) : null,
  }
}

export function summarise(
  row: SkillRow,
  { score, signals }: Pick<SkillSummary, 'score' | 'signals'>,
  tools: ToolsOfSkill | undefined,
  usesOf: UseCounter,
): SkillSummary {
  signals.usage.raw = usesOf(row)
  return { ...outline(row, tools), score, signals }
}

const IDENTICAL = `SELECT uid, variant_of ->> 'id' AS original FROM sm_skills
  WHERE kind = 'library' AND NOT missing AND variant_of ->> 'lines' = 0`

/** A plugin's skill that no tool loads needs no row beside its identical copy in the library, which stands in for it. */
export function standIns(
  { db }: Context,
  rows: readonly Pick<SkillRow, 'uid' | 'id' | 'kind'>[],
  tools: Map<string, ToolsOfSkill>,
) {
  const off = new Set(
    rows.filter(({ uid, kind }) => kind === 'plugin' && !tools.has(uid)).map(({ id }) => id),
  )
  const pairs = (off.size > 0 ? db.all<{ uid: string; original: string }>(IDENTICAL) : []).filter(
    ({ original }) => off.has(original),
  )
  const copies = new Set(pairs.map(({ uid }) => uid))
  return {
    replacedIds: new Set(pairs.map(({ original }) => original)),
    copies,
    asListed: (row: SkillRow): SkillRow => (copies.has(row.uid) ? { ...row, variant_of: null } : row),
  }
}

export function listSkills(ctx: Context, { builtins }: { builtins?: boolean | undefined }): SkillSummary[] {
  const layout = new Layout(ctx)
  // First, so that no skill is read by itself.
  const rows = [...layout.skills.values()]
  const tools = toolsBySkill(layout, contentsOf(layout))
  const usesOf = useCounter(layout, tools)
  const { replacedIds, asListed } = standIns(ctx, rows, tools)
  return rankSkills(ctx, rows)
    .filter(({ row }) => (builtins || row.kind !== 'builtin') && !replacedIds.has(row.id))
    .map((ranked) => summarise(asListed(ranked.row), ranked, tools.get(ranked.row.uid), usesOf))
}
