import type { Database } from '#core/foundation/db/database.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'

export const showProject = (draft: Draft, path: string): void => draft.put('sm_projects', { path, hidden: 0 })

export const hideProject = (draft: Draft, path: string): void => draft.put('sm_projects', { path, hidden: 1 })

/** A project that an agent worked in. If a person has hidden it, it stays hidden. */
export function storeNoticedProject(db: Database, path: string): void {
  db.run('INSERT OR IGNORE INTO sm_projects (path, hidden) VALUES (?, 0)', path)
}
