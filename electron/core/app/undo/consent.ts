import { assertPerson } from '#core/foundation/clients/caller.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { changedEntries, diffOfBytes } from '#core/foundation/trees/diff.ts'
import { latestIteration, listIterations, survivingAt } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { effectsOn } from '#core/kernel/journal/effects.ts'
import type { FileState } from '#core/kernel/journal/steps.ts'
import type { Reversal, Write } from '#core/kernel/operations/reversal.ts'
import { entryPathOf, skillByUid } from '#core/kernel/skills/skills.ts'

/** Shows the change to SKILL.md, if there is one. */
function showEntry(draft: Draft, skill: SkillRow, writes: Map<string, Write[]>): boolean {
  const own = writes.size > 0 ? writes.get(realPath(entryPathOf(skill))) : undefined
  const [first, last] = [own?.[0], own?.at(-1)]
  if (!first || !last) return false
  const bytesOf = (state: FileState): Uint8Array | null => state && draft.ctx.snapshots.get(state.hash)
  draft.diffs.push(diffOfBytes(skill.entry_file, bytesOf(first.before), bytesOf(last.after)))
  return true
}

/** An agent or an editor writes cards and files without an operation, so nothing else stands in the way of this undo. */
function askForLaterWork(draft: Draft, skill: SkillRow): void {
  const { ctx } = draft
  const added = listIterations(ctx, skill.uid).findLast(({ author }) => author !== 'outside')
  const [then, now] = [added, latestIteration(ctx, skill.uid)].map((each) =>
    survivingAt(ctx, skill, each?.iteration ?? 0),
  )
  const files = changedEntries(then ?? [], now ?? []).flatMap(({ path, after }) => (after ? path : []))
  if (files.length > 0)
    draft.consent('consent.undoLaterWork', { skill: skill.id, files: clip(files.join(', '), 300) })
}

/** Going back is a change like any other: to trust, or to a protected skill, it needs a person's consent. */
export function askForConsent({ draft, rows }: Reversal): void {
  const { changes } = rows
  const skillChanges = new Map(effectsOn({ rows: changes }, 'sm_skills').map((row) => [row.key.uid, row]))
  const writes = Map.groupBy(
    draft.steps.filter((step) => step.kind === 'write'),
    ({ path }) => path,
  )
  for (const uid of new Set([...draft.touched, ...skillChanges.keys()])) {
    const skill = skillByUid(draft.ctx, String(uid))
    if (!skill) continue
    const { after } = skillChanges.get(uid) ?? { after: skill }
    if (!after && skill.kind === 'library' && draft.touched.has(skill.uid)) askForLaterWork(draft, skill)
    const isRewritten = showEntry(draft, skill, writes)
    if (skill.mutable) continue
    const staysManaged = after?.kind === skill.kind
    if (staysManaged && after.mutable) draft.consent('consent.unprotect', { skill: skill.id })
    if (isRewritten || (staysManaged && !after.mutable && after.approved_hash !== skill.approved_hash))
      draft.consent('consent.revise', { skill: skill.id })
  }
  if (changes.some(({ table, after }) => after && (table === 'sm_trust' || table === 'sm_on_prompt'))) {
    assertPerson(draft.ctx)
    draft.consent('consent.trustAgain')
  }
}
