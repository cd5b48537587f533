import { join } from 'node:path'
import { selfAndParents } from '#core/foundation/disk/locate.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import type { Contents } from './visibility.ts'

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
