// A bare repository's links and choices belong to the worktree that stands for it, and pass to the next one.
import { dirname, isAbsolute, join, relative } from 'node:path'
import { message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isFolder, isInside, linkTextAt } from '#core/foundation/disk/locate.ts'
import { repositoryAround, worktreesOf } from '#core/foundation/git/worktrees.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { pathOfPlacement } from '#core/kernel/reading/ownership.ts'
import { forgetProject, showProject, storeSuccession } from '#core/kernel/records/project-rows.ts'
import { knownProjects } from '#core/kernel/tools/catalogue.ts'
import { successions, type Succession } from '#core/kernel/tools/worktrees.ts'
import { Layout, noChoices, type Target } from '#core/features/targets/layout.ts'
import { moveSwitches } from '#core/features/targets/levers.ts'
import { reconcile } from '#core/features/targets/reconcile.ts'
import { allPlacements } from '#core/features/targets/withdraw.ts'
import { forgetPin, pinsOf, savePin } from '#core/features/targets/pins.ts'

const ON_TRIAL = `SELECT 1 FROM sm_trial_projects JOIN sm_trials ON id = trial WHERE state = 'running' AND project = ?`

/** Each project in the former worktree, and the same folder in the next one. */
function projectsToMove(ctx: Context, { from, to }: Succession): Map<string, string> {
  const moves = knownProjects(ctx)
    .filter(
      (project) => isInside(project, from) && (!isFolder(project) || repositoryAround(project) === from),
    )
    .map((project) => [project, join(to, relative(from, project))] as const)
  return new Map(moves.filter(([, next]) => isFolder(next)))
}

/** The other worktrees' links lead to the former one. They are made again after the operation. */
function unlinkMirrors(draft: Draft, { from, to }: Succession, dirs: Set<string>): void {
  const placed = allPlacements(draft.ctx)
    .filter(({ dir }) => dirs.has(dir))
    .map(pathOfPlacement)
  for (const worktree of [to, ...worktreesOf(to)]) {
    for (const source of placed) {
      const path = join(worktree, relative(from, source))
      const target = linkTextAt(path)
      if (target !== undefined && join(target, '.') === source) draft.unlink(path)
    }
  }
}

/** The next worktree may have been a project with choices of its own. Those stay. */
function passChoices(former: Target, next: Target): void {
  if (next.applied.length === 0) next.mode = former.mode
  for (const list of ['presets', 'on', 'applied', 'off'] as const)
    next[list] = [...new Set([...next[list], ...former[list]])]
  next.off = next.off.filter((uid) => !next.applied.includes(uid))
  Object.assign(former, noChoices(former.tool))
}

/** Where a settings file or a SKILL.md of the former worktree belongs now. Any other text stays as it is. */
function inNextWorktree({ from, to }: Succession, path: string): string {
  if (!isAbsolute(path) || !isInside(path, from) || (isFolder(from) && repositoryAround(path) !== from))
    return path
  const next = join(to, relative(from, path))
  // The next worktree's branch may lack that package.
  return isFolder(dirname(dirname(next))) ? next : path
}

async function planMove(draft: Draft, succession: Succession): Promise<void> {
  draft.summary = message('op.followRepository', { ...succession })
  const layout = new Layout(draft.ctx)
  const moves = projectsToMove(draft.ctx, succession)
  const former = layout.targets.filter(({ project }) => project !== null && moves.has(project))
  const next = former.map((target) => {
    const heir = layout.target(target.tool, moves.get(target.project ?? '') ?? succession.to)
    passChoices(target, heir)
    return heir
  })
  for (const [project, heir] of moves)
    for (const pin of pinsOf(draft, project)) {
      forgetPin(draft, pin)
      savePin(draft, { ...pin, project: heir })
    }
  unlinkMirrors(draft, succession, new Set(former.map(({ dir }) => dir)))
  await reconcile(draft, layout, [...former, ...next], ({ applied }) => applied, { onConflict: 'skip' })
  moveSwitches(draft, (path) => inNextWorktree(succession, path))
  for (const [project, heir] of moves) {
    forgetProject(draft, project)
    showProject(draft, heir)
  }
}

export async function followRepositories(ctx: Context): Promise<void> {
  for (const succession of successions(ctx)) {
    const projects = [...projectsToMove(ctx, succession).keys()]
    // Moving would end the trial, so it waits for that.
    if (projects.some((project) => isFolder(project) && ctx.db.get(ON_TRIAL, project))) continue
    await runOperation(ctx, {}, (draft) => planMove(draft, succession))
    storeSuccession(ctx.db, succession)
  }
}
