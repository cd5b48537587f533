import { join } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import type { SkillDetail, VariantOf } from '#shared/model/skill.ts'
import { findPrinciples } from '#shared/principles.ts'
import { bestFirst } from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { targetAt } from '#core/foundation/disk/locate.ts'
import { isCardPath } from '#core/foundation/skill-text/card-paths.ts'
import { estimateTokens, parseSkill, readEntryBytes } from '#core/foundation/skill-text/document.ts'
import { placementsIn } from '#core/kernel/reading/ownership.ts'
import { sightingsIn } from '#core/kernel/reading/sightings.ts'
import { entryPathOf, requireSkill } from '#core/kernel/skills/skills.ts'
import { allScorable, scorerFor } from '#core/services/ranking/standings.ts'
import { usageOf } from '#core/services/usage/summary.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { useCounter } from '#core/features/targets/measured-uses.ts'
import { Resolver } from '#core/features/targets/resolve-presets.ts'
import { contentsOf, type Contents } from '#core/features/targets/contents.ts'
import { targetsFor } from '#core/features/targets/skill-targets.ts'
import { summarise, toolsBySkill } from './browse.ts'
import { filesOf, risksOf } from './skill-files.ts'
import { knownProjects } from '#core/kernel/tools/catalogue.ts'
import { toolFolders } from '#core/kernel/tools/folders.ts'
import { checkoutsOf } from '#core/kernel/tools/worktrees.ts'

const VARIANTS = `SELECT json_set(variant_of, '$.id', id) AS variant FROM sm_skills
  WHERE variant_of IS NOT NULL AND variant_of ->> 'id' = ? ORDER BY variant_of ->> 'lines', id`

function linkedPlaces(layout: Layout, contents: Contents, uid: string): SkillDetail['places'] {
  return layout.folders.flatMap(({ dir, readers }) =>
    [...(contents.get(dir) ?? [])]
      .filter(([, each]) => each === uid)
      .map(([name]) => ({
        path: join(dir, name),
        tools: readers.map(({ id }) => id),
        how:
          (!sightingsIn(layout.ctx, dir).has(name) && placementsIn(layout.ctx, dir).get(name)?.mode) ||
          ('unmanaged' as const),
      })),
  )
}

/** Worktrees are in no tool's list of folders. */
function placesInWorktrees({ ctx, tools }: Layout, uid: string): SkillDetail['places'] {
  const projects = knownProjects(ctx)
  const worktrees = checkoutsOf(projects).flatMap(({ path }) => (projects.includes(path) ? [] : path))
  return (worktrees.length > 0 ? toolFolders(ctx, tools, worktrees) : [])
    .filter(({ project }) => worktrees.includes(project ?? ''))
    .flatMap(({ dir, readers }) =>
      [...sightingsIn(ctx, dir).values()]
        .filter(({ skill_uid }) => skill_uid === uid)
        .map(({ name }) => ({
          path: join(dir, name),
          tools: readers.map(({ id }) => id),
          how: 'unmanaged' as const,
        })),
    )
}

function presetsHolding(layout: Layout, { uid, project }: SkillRow): string[] {
  const resolver = new Resolver(layout)
  return [...resolver.presets.values()]
    .filter((preset) => resolver.forPreset(preset, project).has(uid))
    .map(({ name }) => name)
}

export function showSkill(ctx: Context, { id, withTargets }: ParsedInput<'skills.show'>): SkillDetail {
  const skill = requireSkill(ctx, id)
  const layout = new Layout(ctx)
  const all = allScorable(ctx)
  const contents = contentsOf(layout)
  const standingOf = scorerFor(ctx, all)
  const ranked = standingOf(skill)
  const ahead = all.filter((row) => row.kind !== 'builtin' && bestFirst(standingOf(row), ranked) < 0)

  const entry = entryPathOf(skill)
  const document = targetAt(entry)?.isFile()
    ? parseSkill(readEntryBytes(entry), skill.link_name, skill.entry_file)
    : undefined
  const body = document?.body ?? ''
  const files = filesOf(skill)
  const closest = layout.skills.get(skill.closest_uid ?? '')
  const tools = toolsBySkill(layout, contents)
  return {
    ...summarise(skill, ranked, tools.get(skill.uid), useCounter(layout, tools)),
    rank: ahead.length + 1,
    version: document?.version ?? null,
    note: skill.note,
    categoryOverridden: skill.category_override !== null,
    entryFile: skill.entry_file,
    body,
    bodyTokens: estimateTokens(body),
    manualOnly: skill.manual_only === 1,
    principles: findPrinciples(`\n${body}`).map(({ text }) => text),
    findings: document?.findings ?? [],
    risks: risksOf(skill, files),
    variants: ctx.db
      .all<{ variant: string }>(VARIANTS, skill.id)
      .map(({ variant }) => JSON.parse(variant) as VariantOf),
    closest: closest ? { id: closest.id, similarity: 1 - (skill.uniqueness ?? 1) } : null,
    usage: usageOf(ctx, skill.uid),
    files,
    cardCount: files.filter(({ path }) => isCardPath(path)).length,
    presets: presetsHolding(layout, skill),
    places: [...linkedPlaces(layout, contents, skill.uid), ...placesInWorktrees(layout, skill.uid)],
    ...(withTargets && { targets: targetsFor(layout, skill) }),
  }
}
