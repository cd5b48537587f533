// Updating and adopting both merge what another installer has written again, and then put the skill back in its place.
import { join } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { linkTextAt } from '#core/foundation/disk/locate.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { placementsIn } from '#core/kernel/reading/ownership.ts'
import { clearProject } from '#core/kernel/records/skill-rows.ts'
import { requireSkills } from '#core/kernel/skills/skills.ts'
import { projectMeantBy } from '#core/kernel/tools/as-typed.ts'
import { ignoresLinks } from '#core/kernel/tools/folders.ts'
import { refreshLibrary } from '#core/services/ranking/refresh.ts'
import { findReinstalls, type Reinstall } from '#core/features/sources/reinstalled.ts'
import { planUpdates, surveyChosen } from '#core/features/sources/update.ts'
import { plannedFolder } from '#core/features/targets/follow-copies.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { faultOfLink } from '#core/features/targets/link-or-copy.ts'
import { place } from '#core/features/targets/place.ts'
import { updateExcludes } from '#core/features/targets/withdraw.ts'
import { keepAsPresets, planAdopt, type Taken } from './adopt.ts'

function putBack(draft: Draft, reinstalls: Reinstall[]): void {
  if (reinstalls.length === 0) return
  const layout = new Layout(draft.ctx)
  const newPlaces: Taken = new Map()
  for (const { skill, places } of reinstalls) {
    for (const { dir, name, real_path, project } of places) {
      const path = join(dir, name)
      if (linkTextAt(path) === undefined) {
        draft.trash(path, skill.id, { record: null })
        draft.consent('consent.relink', { skill: skill.id, path })
      } else draft.unlink(path, skill.id)
      const needsCopy = ignoresLinks(layout.folderAt(dir)) || faultOfLink(skill, dir, name)?.copyWorks
      const before = placementsIn(draft.ctx, dir).get(name)
      const mode = needsCopy ? 'copy' : (before?.mode ?? 'link')
      place(draft, skill, dir, name, mode, () => plannedFolder(draft, skill))
      draft.about(skill)
      if (before) continue
      newPlaces.set({ dir, name, real_path, skill_uid: skill.uid, stamp: '' }, skill)
      if (skill.project !== null && skill.project !== project) clearProject(draft, skill)
    }
  }
  keepAsPresets(draft, layout, newPlaces)
  updateExcludes(draft, layout, [...newPlaces.keys()])
}

export async function applyUpdates(ctx: Context, input: ParsedInput<'updates.apply'>): Promise<ChangeResult> {
  const survey = await surveyChosen(ctx, input.ids, input.expectedPlan !== undefined)
  return runOperation(ctx, input, async (draft) =>
    putBack(draft, await planUpdates(draft, survey, input.ids !== undefined)),
  )
}

export async function adoptSkills(ctx: Context, input: ParsedInput<'skills.adopt'>): Promise<ChangeResult> {
  await ctx.lock.hold(ctx.job, () => refreshLibrary(ctx, 'quick'))
  const named = input.ids && new Set(requireSkills(ctx, input.ids).map(({ uid }) => uid))
  const scope = input.project === undefined ? null : projectMeantBy(ctx, input.project)
  const ids = [...findReinstalls(ctx).values()]
    .filter(({ skill, places }) => named?.has(skill.uid) ?? places.some(({ project }) => project === scope))
    .map(({ skill }) => skill.id)
  const survey = ids.length > 0 && (await surveyChosen(ctx, ids, input.expectedPlan !== undefined))
  return runOperation(ctx, input, async (draft) => {
    await planAdopt(draft, input)
    if (!survey) return
    const adopted = !draft.isEmpty && draft.summary
    putBack(draft, await planUpdates(draft, survey, true))
    if (adopted) draft.summary = adopted
  })
}
