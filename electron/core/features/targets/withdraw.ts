import { join } from 'node:path'
import type { PlacementRow, SkillRow } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { sightingsIn } from '#core/kernel/reading/sightings.ts'
import { forgetPin, pinsOf } from './pins.ts'
import { excludeFromGit } from './git-exclude.ts'
import { Layout, type Target, noChoices, saveTarget } from './layout.ts'
import { unplace } from './place.ts'
import { reconcile } from './reconcile.ts'
import { reportEffects } from './visibility.ts'
import type { Context } from '../../foundation/context/context.ts'

export const allPlacements = ({ db }: Context): PlacementRow[] => db.all('SELECT * FROM sm_placements')

export function updateExcludes(draft: Draft, layout: Layout, placements: { dir: string }[]): void {
  for (const dir of new Set(placements.map((placement) => placement.dir))) {
    if (layout.folderAt(dir)?.project) excludeFromGit(draft, dir)
  }
}

/** Empties the targets. Skills that another tool wants in a shared folder stay. */
export async function clearTargets(draft: Draft, layout: Layout, targets: Target[]): Promise<void> {
  const withdrawals = targets.map(({ tool, project, applied }) => ({ tool, project, uids: applied }))
  for (const target of targets) Object.assign(target, noChoices(target.tool))
  await reconcile(draft, layout, targets, () => [], { emptied: targets })
  for (const project of new Set(targets.map((target) => target.project)))
    if (!layout.targets.some((other) => other.project === project && other.applied.length > 0))
      for (const pin of pinsOf(draft, project)) forgetPin(draft, pin)
  reportEffects(draft, layout, withdrawals)
}

/** For a tool or project that is being removed. Unlinking its skills needs consent. */
export async function clearTargetsWhere(draft: Draft, isRemoved: (target: Target) => boolean): Promise<void> {
  const layout = new Layout(draft.ctx)
  await clearTargets(draft, layout, layout.targets.filter(isRemoved))
  if (draft.steps.length > 0) draft.consent('consent.unlink')
}

/** Takes skills out of every tool's folder, before they leave the library. */
export function withdrawSkills(draft: Draft, skills: SkillRow[], layout = new Layout(draft.ctx)): void {
  const leaving = new Map(skills.map((skill) => [skill.uid, skill]))
  const placements = allPlacements(draft.ctx).filter(({ skill_uid }) => leaving.has(skill_uid))
  for (const placement of placements) unplace(draft, placement, leaving.get(placement.skill_uid)?.id)
  updateExcludes(draft, layout, placements)

  for (const target of layout.targets.filter(({ applied }) => applied.some((uid) => leaving.has(uid)))) {
    saveTarget(draft, { ...target, applied: target.applied.filter((uid) => !leaving.has(uid)) })
  }
  for (const { dir } of layout.folders) {
    for (const { name, skill_uid } of sightingsIn(draft.ctx, dir).values()) {
      if (leaving.has(skill_uid)) draft.notice('notice.foreignKept', { path: join(dir, name) })
    }
  }
  reportEffects(draft, layout)
}
