import type { LightContext } from '#core/foundation/context/context.ts'
import { storedRunnables, type StoredRunnable } from '#core/kernel/manifests/stored.ts'
import type { PinnedCopy } from '#core/kernel/tools/pinned-copies.ts'

const SKILL = `SELECT uid, project, uid IN (SELECT skill_uid FROM sm_on_prompt) AS onPrompt FROM sm_skills WHERE id = ?`

/** The skills that can be called where these copies are pinned. A locked version has its own manifest, or none. */
export function runnablesWith(ctx: LightContext, pinned: Map<string, PinnedCopy>): StoredRunnable[] {
  const locked = [...pinned].flatMap(([id, { path, manifest }]) => {
    const row = manifest && ctx.db.get<{ uid: string; project: string | null; onPrompt: number }>(SKILL, id)
    return row ? { ...row, id, path, manifest, onPrompt: row.onPrompt === 1 } : []
  })
  const others = storedRunnables(ctx).filter(({ id }) => !pinned.has(id))
  return [...others, ...locked].sort((a, b) => (a.id < b.id ? -1 : 1))
}
