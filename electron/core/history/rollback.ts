import { dirname, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { isInside, selfAndParents } from '../disk/locate.ts'
import { manifestOf, walkTree, type ManifestEntry } from '../disk/tree.ts'
import { refreshSkill } from '../library/reading.ts'
import { requireManaged } from '../library/skills.ts'
import type { Draft } from '../operations/draft.ts'
import { isEntryName } from '../skill-text/document.ts'
import { changedEntries, diffOfEntries } from './diff.ts'
import { manifestAt } from './iterations.ts'
import { findPrinciples, MAX_PRINCIPLES } from '#shared/principles.ts'
import type { Context } from '../context.ts'
import { decodeText } from '../disk/text.ts'

const isKept = (entry: ManifestEntry | undefined): boolean => !entry || 'link' in entry || entry.kept

/** The file that holds SKILL.md's text in a manifest: itself, or what it links to inside the skill. */
function entryFileIn(manifest: ManifestEntry[]): ManifestEntry | undefined {
  const entry = manifest.find(({ path }) => isEntryName(path))
  return entry && 'link' in entry
    ? (manifest.find(({ path }) => join(path) === join(entry.link)) ?? entry)
    : entry
}

function principlesIn(ctx: Context, entry: ManifestEntry | undefined): number {
  return entry && 'hash' in entry && entry.kept
    ? findPrinciples(decodeText(ctx.snapshots.get(entry.hash))).length
    : 0
}

/** Makes the folder as it was. What snapshots skip is left alone, and the state it leaves is an iteration too. */
export async function planRollback(draft: Draft, input: { id: string; iteration: number }): Promise<void> {
  const { ctx } = draft
  const skill = await refreshSkill(ctx, requireManaged(ctx, input.id))
  draft.summary = message('op.rollback', { skill: skill.id, iteration: input.iteration })
  draft.about(skill, { reread: true })

  const wanted = manifestAt(ctx, skill, input.iteration)
  const entry = entryFileIn(wanted)
  if (!entry) throw new Refusal('error.iterationHasNoEntry', { skill: skill.id, iteration: input.iteration })
  const current = manifestOf(skill.path, walkTree(skill.path), ctx.snapshots)
  const changes = changedEntries(current, wanted).filter(({ path, before, after }) => {
    if (isKept(before) && isKept(after)) return true
    draft.notice('notice.tooLargeToKeep', { path: join(skill.path, path) })
    return false
  })

  for (const { path, before, after } of changes) {
    if (before && 'link' in before) draft.unlink(join(skill.path, path), skill.id)
    else if (before && (!after || 'link' in after))
      draft.trash(join(skill.path, path), skill.id, { record: null })
  }
  const foldersOf = (paths: { path: string }[]): Set<string> =>
    new Set(paths.flatMap(({ path }) => [...selfAndParents(dirname(join(skill.path, path)))]))
  const emptied = foldersOf(changes).difference(foldersOf(wanted))
  for (const folder of [...emptied].sort().reverse()) {
    if (isInside(folder, skill.path) && !draft.isVacant(folder)) draft.removeEmptyFolder(folder)
  }
  for (const { path, after } of changes) {
    if (after && 'link' in after) draft.link(join(skill.path, path), after.link)
    else if (after) draft.write(join(skill.path, path), ctx.snapshots.get(after.hash), skill.id, after.mode)
  }

  for (const change of changes) draft.diffs.push(diffOfEntries(ctx.snapshots, change))
  if (skill.kind === 'linked' && changes.length > 0)
    draft.consent('consent.rollbackInPlace', { path: skill.path })
  if (!changes.some(({ path }) => isEntryName(path) || path === entry.path)) return
  if (!skill.mutable) draft.consent('consent.revise', { skill: skill.id })
  // An outside edit that was refused for its principles comes back flagged, as it was.
  const allowed = Math.max(MAX_PRINCIPLES, principlesIn(ctx, entryFileIn(manifestAt(ctx, skill, 1))))
  if (principlesIn(ctx, entry) > allowed) draft.notice('error.reviewFirst', { skill: skill.id })
  else draft.update('sm_skills', skill, { approved_hash: 'hash' in entry ? entry.hash : null })
}
