import { join } from 'node:path'
import type { ToolEffect } from '#shared/model/plan.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { peekFolder } from '#core/foundation/disk/locate.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { placementsIn } from '#core/kernel/reading/ownership.ts'
import { sightingsIn } from '#core/kernel/reading/sightings.ts'
import type { Tool } from '#core/kernel/tools/catalogue.ts'
import type { ToolFolder } from '#core/kernel/tools/folders.ts'
import type { Layout } from './layout.ts'
import { comingAndGoing } from './effect.ts'
import { shortList } from '../../foundation/disk/text.ts'

/** The skills in each folder: by real folder, then by entry name, their uids. */
export type Contents = Map<string, Map<string, string>>

export function contentsOf(
  layout: Layout,
  skills: Map<string, Pick<SkillRow, 'uid' | 'id' | 'kind' | 'missing'>> = layout.skills,
): Contents {
  const { ctx } = layout
  const contentsOfFolder = ({ dir, overlapsLibrary }: ToolFolder): Map<string, string> => {
    if (overlapsLibrary && dir === ctx.paths.skills) {
      const inLibrary = skills.values().filter(({ kind }) => kind === 'library')
      return new Map(inLibrary.map(({ id, uid }) => [id, uid]))
    }
    const placements = placementsIn(ctx, dir)
    const placed =
      placements.size > 0 ? peekFolder(dir).flatMap(({ name }) => placements.get(name) ?? []) : []
    const loadable = [...placed, ...sightingsIn(ctx, dir).values()].filter(
      (row) => skills.get(row.skill_uid)?.missing === 0,
    )
    return new Map(loadable.map(({ name, skill_uid }) => [name, skill_uid]))
  }
  return new Map(layout.folders.map((folder) => [folder.dir, contentsOfFolder(folder)]))
}

/** In a project a tool reads that project's folders as well as the global ones. */
export const foldersReadBy = (layout: Layout, tool: Tool, project: string | null): ToolFolder[] =>
  layout.folders.filter(
    (folder) => folder.readers.includes(tool) && (folder.project === null || folder.project === project),
  )

export function seenIn(contents: Contents, folders: { dir: string }[]): Set<string> {
  return new Set(folders.flatMap(({ dir }) => [...(contents.get(dir)?.values() ?? [])]))
}

function contentsAfter(draft: Draft, before: Contents): { after: Contents; changedDirs: Set<string> } {
  const after: Contents = new Map(before.entries().map(([dir, entries]) => [dir, new Map(entries)]))
  const changedDirs = new Set<string>()
  for (const change of draft.rows) {
    if (change.table !== 'sm_placements') continue
    const [dir, name] = [String(change.key.dir), String(change.key.name)]
    changedDirs.add(dir)
    if (change.kind !== 'delete') after.get(dir)?.set(name, String(change.values.skill_uid))
    else if (draft.isVacant(join(dir, name))) after.get(dir)?.delete(name)
  }
  return { after, changedDirs }
}

/** A skill taken away from a tool. */
export interface Withdrawal {
  tool: Tool
  project: string | null
  uids: string[]
}

/** Adds to the plan how many skills each tool will see, and the withdrawn ones that it still sees in another folder. */
export function reportEffects(draft: Draft, layout: Layout, withdrawals: Withdrawal[] = []): void {
  const before = contentsOf(layout)
  const { after, changedDirs } = contentsAfter(draft, before)
  const effects = new Map<string, ToolEffect>()
  for (const { readers, project } of layout.folders.filter(({ dir }) => changedDirs.has(dir))) {
    for (const tool of readers) {
      const folders = foldersReadBy(layout, tool, project)
      const [old, planned] = [seenIn(before, folders), seenIn(after, folders)]
      effects.set(`${tool.id}\0${project}`, {
        tool: tool.id,
        toolName: tool.name,
        project,
        before: old.size,
        after: planned.size,
        ...comingAndGoing(layout.skillsOf(old), layout.skillsOf(planned)),
      })
    }
  }
  draft.effects.push(...effects.values())
  for (const dir of changedDirs) {
    const isLost = (name: string) => before.get(dir)?.has(name) && !after.get(dir)?.has(name)
    for (const { id, siblings } of layout.skillsOf(after.get(dir)?.values() ?? []))
      for (const name of parseList(siblings).filter(isLost))
        draft.notice('notice.siblingLost', { skill: id, name })
  }

  for (const { tool, project, uids } of withdrawals) {
    for (const folder of foldersReadBy(layout, tool, project)) {
      const left = layout.skillsOf(seenIn(after, [folder]).intersection(new Set(uids)))
      if (left.length === 0) continue
      const ids = left.map(({ id }) => id)
      const skills = shortList(ids, 5)
      draft.notice('notice.stillSees', { tool: tool.name, count: left.length, skills, path: folder.dir })
    }
  }
}
