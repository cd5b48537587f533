import type { ParsedInput } from '#shared/commands/index.ts'
import { listed, type Listing, type SkillOutline } from '#shared/model/listing.ts'
import type { SkillSummary, VariantOf } from '#shared/model/skill.ts'
import type { Origin } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { skillStamps } from '#core/foundation/db/stamps.ts'
import { originOf } from '#core/kernel/skills/origin.ts'
import { byUid, isHeld, protectionOf, skillByUid } from '#core/kernel/skills/skills.ts'
import { allScorable, evidenceOf, rankSkills, yardstickOf } from '#core/services/ranking/standings.ts'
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

function outline(row: SkillRow, tools: ToolsOfSkill | undefined): SkillOutline {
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
function standIns(
  { db }: Context,
  rows: Pick<SkillRow, 'uid' | 'id' | 'kind'>[],
  tools: Map<string, ToolsOfSkill>,
) {
  const off = new Set(rows.flatMap(({ uid, id, kind }) => (kind === 'plugin' && !tools.has(uid) ? id : [])))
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
  const tools = toolsBySkill(layout, contentsOf(layout))
  const usesOf = useCounter(layout, tools)
  const rows = [...layout.skills.values()]
  const { replacedIds, asListed } = standIns(ctx, rows, tools)
  return rankSkills(ctx, rows)
    .filter(({ row }) => (builtins || row.kind !== 'builtin') && !replacedIds.has(row.id))
    .map((ranked) => summarise(asListed(ranked.row), ranked, tools.get(ranked.row.uid), usesOf))
}

const MINUTE_MS = 60_000

/** By id, a text that changes whenever the skill's row in the window's list may have. */
type Stamps = Map<string, string>

const lastListed = new WeakMap<Context['db'], { version: string; rowStamps: Stamps }>()

function readListing(ctx: Context, { limit, since }: ParsedInput<'skills.listing'>): Listing {
  // Recency decays all the time. By the minute, a library that has not changed gives the same answer twice.
  const rankedAt = Math.ceil(ctx.now() / MINUTE_MS) * MINUTE_MS
  const layout = new Layout(ctx)
  const rows = allScorable(ctx)
  const tools = toolsBySkill(layout, contentsOf(layout, byUid(rows)))
  const usesOf = useCounter(layout, tools)
  const { replacedIds, copies, asListed } = standIns(ctx, rows, tools)
  const isShown = ({ id, kind }: (typeof rows)[number]): boolean => kind !== 'builtin' && !replacedIds.has(id)
  const shown = rows.filter(isShown)
  const common = { count: shown.length, rankedAt, ...yardstickOf(ctx, rows) }

  // One at a time, so that 10,000 whole rows are never held together.
  const inFull = (wanted: typeof rows) =>
    wanted.flatMap(({ uid }) => {
      const row = skillByUid(ctx, uid)
      return row
        ? [
            listed(
              Object.assign(outline(asListed(row), tools.get(uid)), evidenceOf(row), { uses: usesOf(row) }),
            ),
          ]
        : []
    })

  if (limit) {
    const ranking = rankSkills({ ...ctx, now: () => rankedAt }, rows).map(({ row }) => row)
    return { ...common, skills: inFull(ranking.filter(isShown).slice(0, limit)) }
  }
  const stamps = skillStamps(ctx.db)
  if (!stamps) return { ...common, skills: inFull(shown) }

  const rowStamps: Stamps = new Map(
    shown.map((row) => [
      row.id,
      [stamps.get(row.uid), usesOf(row), copies.has(row.uid), ...(tools.get(row.uid) ?? [])].join(),
    ]),
  )
  const version = hashOf([...rowStamps.values()].join(' '))
  const last = lastListed.get(ctx.db)
  lastListed.set(ctx.db, { version, rowStamps })
  const before = since === version ? rowStamps : since === last?.version && last?.rowStamps
  if (!before) return { ...common, version, skills: inFull(shown) }
  return {
    ...common,
    version,
    skills: inFull(shown.filter(({ id }) => rowStamps.get(id) !== before.get(id))),
    removed: [...before.keys()].filter((id) => !rowStamps.has(id)),
  }
}

export const listForWindow = (ctx: Context, input: ParsedInput<'skills.listing'>): Listing =>
  ctx.db.read(() => readListing(ctx, input))
