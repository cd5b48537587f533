import { join } from 'node:path'
import { peekFolder, selfAndParents } from '#core/foundation/disk/locate.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { placementsIn } from '#core/kernel/reading/ownership.ts'
import { sightingsIn } from '#core/kernel/reading/sightings.ts'
import type { ToolFolder } from '#core/kernel/tools/folders.ts'
import type { Layout } from './layout.ts'

/** The skills in each folder: by real folder, then by entry name, their uids. */
export type Contents = Map<string, Map<string, string>>

export function contentsOf(layout: Layout): Contents {
  const { ctx, skills } = layout
  const contentsOfFolder = ({ dir, overlapsLibrary }: ToolFolder): Map<string, string> => {
    if (overlapsLibrary && dir === ctx.paths.skills) {
      const inLibrary = skills.select(['id', 'kind']).filter(({ kind }) => kind === 'library')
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

/** The folders as the draft's steps so far leave them. */
export function contentsAfter(draft: Draft, before: Contents): Contents {
  const gone = new Set(
    draft.steps.flatMap((step) =>
      step.kind === 'move' ? step.from : step.kind === 'unlink' ? step.path : [],
    ),
  )
  const isGone = (dir: string, name: string): boolean =>
    name.includes('/')
      ? selfAndParents(join(dir, name)).some((path) => gone.has(path))
      : gone.has(join(dir, name))
  const after: Contents = new Map(
    before
      .entries()
      .map(([dir, entries]) => [dir, new Map(entries.entries().filter(([name]) => !isGone(dir, name)))]),
  )
  for (const change of draft.rows) {
    if (change.table !== 'sm_placements' || change.kind === 'delete' || !change.values.skill_uid) continue
    const dir = String(change.key.dir)
    const entries = after.get(dir) ?? new Map<string, string>()
    after.set(dir, entries.set(String(change.key.name), String(change.values.skill_uid)))
  }
  return after
}
