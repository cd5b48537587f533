import { join } from 'node:path'
import type { SkillDetail, SkillFile } from '#shared/model/skill.ts'
import { findPrinciples } from '#shared/principles.ts'
import type { Context } from '../context.ts'
import { targetAt } from '../disk/locate.ts'
import { surveyFolder } from '../history/survey.ts'
import { Resolver } from '../presets/resolve.ts'
import { allScorable, rankSkills } from '../ranking/standings.ts'
import { estimateTokens, parseSkill, readEntryBytes } from '../skill-text/document.ts'
import { parseList, type SkillRow } from '../storage/rows.ts'
import { Layout } from '../targets/layout.ts'
import { placementsIn } from '../targets/ownership.ts'
import { contentsOf, type Contents } from '../targets/sight.ts'
import { measuredTools } from '../usage/observed.ts'
import { usageOf } from '../usage/summary.ts'
import { isCardPath } from '../zones/card-paths.ts'
import { summarise, toolsBySkill } from './browse.ts'
import { sightingsIn } from './sightings.ts'
import { byUid, entryPathOf, requireSkill } from './skills.ts'
import { risksInFolder } from '../risks/scan.ts'

function placesOf(layout: Layout, contents: Contents, uid: string): SkillDetail['places'] {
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

function presetsHolding(layout: Layout, { uid, project }: SkillRow): string[] {
  const resolver = new Resolver(layout)
  return [...resolver.presets.values()]
    .filter((preset) => resolver.forPreset(preset, project).has(uid))
    .map(({ name }) => name)
}

const filesOf = (skill: SkillRow): SkillFile[] =>
  surveyFolder(skill.path).entries.map(({ path, stats }) => ({ path, size: stats.size }))

export function showSkill(ctx: Context, { id }: { id: string }): SkillDetail {
  const skill = requireSkill(ctx, id)
  const layout = new Layout(ctx)
  const rows = byUid(allScorable(ctx)).set(skill.uid, skill)
  const contents = contentsOf(layout, rows)
  const ranking = rankSkills(ctx, [...rows.values()]).filter(
    ({ row }) => row.kind !== 'builtin' || row === skill,
  )
  const rank = ranking.findIndex(({ row }) => row === skill)
  const ranked = ranking[rank]
  if (!ranked) throw new Error(`${skill.id} has no rank`)

  const entry = entryPathOf(skill)
  const document = targetAt(entry)?.isFile()
    ? parseSkill(readEntryBytes(entry), skill.link_name, skill.entry_file)
    : undefined
  const body = document?.body ?? ''
  const files = filesOf(skill)
  const closest = rows.get(skill.closest_uid ?? '')
  return {
    ...summarise(skill, ranked, toolsBySkill(layout, contents).get(skill.uid), measuredTools(ctx)),
    rank: rank + 1,
    version: document?.version ?? null,
    note: skill.note,
    categoryOverridden: skill.category_override !== null,
    entryFile: skill.entry_file,
    body,
    bodyTokens: estimateTokens(body),
    manualOnly: skill.manual_only === 1,
    principles: findPrinciples(`\n${body}`).map(({ text }) => text),
    findings: document?.findings ?? [],
    risks: (files.length > 0 ? risksInFolder(skill.path) : []).map((risk) => ({
      ...risk,
      dismissed: parseList(skill.dismissed_risks).includes(risk.key),
    })),
    closest: closest ? { id: closest.id, similarity: 1 - (skill.uniqueness ?? 1) } : null,
    usage: usageOf(ctx, skill.uid),
    files,
    cardCount: files.filter(({ path }) => isCardPath(path)).length,
    presets: presetsHolding(layout, skill),
    places: placesOf(layout, contents, skill.uid),
  }
}
