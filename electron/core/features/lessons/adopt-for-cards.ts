import { Refusal } from '#shared/errors.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { Draft } from '#core/kernel/journal/draft.ts'
import { requireSkill } from '#core/kernel/skills/skills.ts'

/** Where the skill will be once it is adopted: its id then, and the folder that now holds what the library will keep. */
function afterAdoption(trial: Draft, found: SkillRow): SkillRow {
  const { changes } = trial
  const id = changes.find(({ action, from, path }) => (action === 'move' ? from : path) === found.path)?.skill
  if (!id) throw new Refusal('error.notAdopted', { skill: found.id, path: found.path })
  const kept = changes.find(
    ({ action, skill }) => skill === id && (action === 'move' || action === 'register'),
  )
  // Otherwise it merges into an identical skill that the library already has.
  return kept ? { ...found, id, path: kept.from ?? kept.path } : requireSkill(trial.ctx, id)
}

/**
 * Plans a change to a skill's cards or notes, and adopts the skill with it if it is still in a tool's folder.
 * `open` gives a managed skill ready for the change.
 */
export async function adoptingIfNeeded(
  draft: Draft,
  id: string,
  open: (draft: Draft, id: string) => SkillRow | Promise<SkillRow>,
  plan: (skill: SkillRow) => void,
): Promise<void> {
  const named = requireSkill(draft.ctx, id)
  if (isManaged(named.kind)) return plan(await open(draft, id))
  if (named.kind !== 'found') throw new Refusal('cards.vendorSkill', { skill: named.id, path: named.path })

  const { planAdopt } = await import('#core/features/library/adopt.ts')
  const trial = new Draft(draft.ctx)
  await planAdopt(trial, { ids: [named.id] })
  const skill = afterAdoption(trial, named)
  // A draft cannot look inside a folder that it has moved, so the files are written first and then move along.
  plan(isManaged(skill.kind) ? await open(draft, skill.id) : skill)
  if (draft.isEmpty) return
  const { summary } = draft
  draft.notice('cards.adoptsFirst', { skill: named.id })
  const { plannedFolder } = await import('#core/features/targets/follow-copies.ts')
  await planAdopt(draft, { ids: [named.id] }, new Map([[skill.id, plannedFolder(draft, skill)]]))
  draft.summary = summary
}
