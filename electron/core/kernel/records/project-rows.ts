import type { Database } from '#core/foundation/db/database.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import type { Succession, Worktree } from '#core/kernel/tools/worktrees.ts'

export const showProject = (draft: Draft, path: string): void => draft.put('sm_projects', { path, hidden: 0 })

export const hideProject = (draft: Draft, path: string): void => draft.put('sm_projects', { path, hidden: 1 })

export const forgetProject = (draft: Draft, path: string): void => draft.delete('sm_projects', { path })

/** A project that an agent worked in. If a person has hidden it, it stays hidden. */
export function storeNoticedProject(db: Database, path: string): void {
  db.run('INSERT OR IGNORE INTO sm_projects (path, hidden) VALUES (?, 0)', path)
}

/** A worktree that was listed as a project, before it was known to belong to one. */
export function storeDroppedProject(db: Database, path: string): void {
  db.run('DELETE FROM sm_projects WHERE path = ?', path)
}

/** Uses name a worktree long after it has been deleted. */
export function storeWorktree(db: Database, { path, repository }: Worktree): void {
  if (!db.get('SELECT 1 FROM sm_worktrees WHERE path = ? AND repository = ?', path, repository))
    db.run('INSERT OR REPLACE INTO sm_worktrees (path, repository) VALUES (?, ?)', path, repository)
}

/** A bare repository is listed among the worktrees of the one that stands for it, so that it is found when that has gone. */
export function storeBareRepository(db: Database, bare: string, leader: string): void {
  if (!db.get('SELECT 1 FROM sm_worktrees WHERE path = ?', bare))
    storeWorktree(db, { path: bare, repository: leader })
}

export function storeSuccession(db: Database, { from, to }: Succession): void {
  db.write(() => {
    db.run('DELETE FROM sm_worktrees WHERE path = ?', to)
    db.run('UPDATE sm_worktrees SET repository = ? WHERE repository = ?', to, from)
    storeWorktree(db, { path: from, repository: to })
  })
}
