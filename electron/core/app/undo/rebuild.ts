import { dirname, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { decodeText, editableText } from '#core/foundation/disk/text.ts'
import { cardAt } from '#core/foundation/skill-text/card-paths.ts'
import { encodeLike, withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { effectsOn, type Effects } from '#core/kernel/journal/effects.ts'
import { rowAt } from '#core/kernel/journal/row-changes.ts'
import type { FileState } from '#core/kernel/journal/steps.ts'
import { changedSince, type Reversal, type UndoRules, type Write } from '#core/kernel/operations/reversal.ts'
import { pathOfPlacement } from '#core/kernel/reading/ownership.ts'
import { showProject } from '#core/kernel/records/project-rows.ts'
import { approveEntry } from '#core/kernel/records/skill-rows.ts'
import { entryPathOf, protectionOf, skillByUid } from '#core/kernel/skills/skills.ts'
import { cardFrom, indexText, ownTextOfIndex } from '#core/services/cards/card-index.ts'
import { excludeFromGit } from '#core/features/targets/git-exclude.ts'
import { place, trackedCopyOf } from '#core/features/targets/place.ts'
import { excludeSettings } from '#core/features/trials/follow.ts'
import { plannedRows } from '#core/features/trials/planned.ts'
import { askForConsent } from './consent.ts'
import { isCardIndex, isGitExclude, refreshedCopies, withoutCopies, withoutDerived } from './derived.ts'
import { revertSettings } from './revert-settings.ts'
import { revertLines } from './revert-text.ts'
import { dependencyRules } from './rules.ts'

const bytesOf = ({ draft }: Reversal, state: FileState): Uint8Array | null =>
  state && draft.ctx.snapshots.get(state.hash)

/** Takes back what the step changed around the list, and lists the cards that will be there. */
function rebuildCardIndex(reversal: Reversal, { path, ...step }: Write): void {
  const { disk } = reversal
  const skillFolder = dirname(dirname(path))
  if (!disk.has(dirname(path))) return
  const current = disk.read(path)
  const [before = '', after = '', now = ''] = [
    bytesOf(reversal, step.before),
    bytesOf(reversal, step.after),
    current,
  ].map((bytes) => {
    const text = bytes ? editableText(bytes) : ''
    if (text === null) throw changedSince(path)
    return ownTextOfIndex(withLineFeeds(text)) ?? ''
  })
  const own = revertLines(before, after, now)
  if (own === undefined || disk.fileAt(path) === undefined) throw changedSince(path)

  const names = disk.namesIn(dirname(path)).sort()
  const cards = names.flatMap((name) => {
    const file = `references/${name}`
    const bytes = cardAt(file) && disk.read(join(skillFolder, file))
    return (bytes && cardFrom(file, decodeText(bytes))) || []
  })
  const text = indexText(own || null, cards)
  disk.write(path, text === null ? null : encodeLike(current, text))
  disk.removeIfEmpty(dirname(path))
}

function rebuildExclude(reversal: Reversal, step: Write, undone: Effects[]): void {
  const listed = [step.before, step.after].map((state) => decodeText(bytesOf(reversal, state) ?? Buffer.of()))
  const rows = { rows: undone.flatMap((each) => each.rows) }
  for (const dir of new Set(effectsOn(rows, 'sm_placements').map(({ key }) => String(key.dir))))
    if (listed.some((text) => text.includes(dir))) excludeFromGit(reversal.draft, dir)
  for (const { key } of effectsOn(rows, 'sm_trial_projects'))
    excludeSettings(reversal.draft, String(key.project))
}

/** Whether one of the operations approved an edit that was made outside. */
const approvesOutsideEdit = (undone: Effects[], uid: string): boolean =>
  undone
    .flatMap((effects) => effectsOn(withoutDerived(effects), 'sm_skills'))
    .some(({ before, after }) => before?.uid === uid && after && before.approved_hash !== after.approved_hash)

/** A merged SKILL.md is new text. It counts as approved only if the text that it was merged into did. */
function approveMerged({ draft, disk, rows, merged }: Reversal, undone: Effects[]): void {
  const skillChanges = undone.flatMap((effects) => effectsOn(effects, 'sm_skills'))
  for (const uid of merged.size > 0 ? draft.touched : []) {
    // A skill that this undo brings back from the trash has no row yet.
    const removal = skillChanges.find(({ key, after }) => key.uid === uid && !after)
    const skill = skillByUid(draft.ctx, uid) ?? (removal?.before as SkillRow | undefined)
    const path = skill && realPath(entryPathOf(skill))
    if (!path || !merged.has(path) || !rows.get(rowAt('sm_skills', { uid }))) continue
    const wasApproved = draft.steps.some(
      (step) => step.kind === 'write' && step.path === path && step.before?.hash === skill.approved_hash,
    )
    if (!skill.mutable && !wasApproved) throw new Refusal('error.reviewFirst', { skill: skill.id })
    // The edit stays in the file, and without its approval it waits in Review again.
    if (approvesOutsideEdit(undone, uid)) continue
    const hash = disk.fileAt(path)?.hash
    if (hash) approveEntry(draft, skill, hash)
  }
}

/** A copy that comes back from the trash lacks what has happened to its skill since. */
function refreshRestoredCopies({ draft, rows }: Reversal): void {
  const changes = { rows: rows.changes }
  const withPackages = new Set(effectsOn(changes, 'sm_trash').map(({ before }) => before?.original_path))
  const restored = new Set(draft.steps.flatMap(({ kind, path }) => (kind === 'move' ? path : [])))
  for (const { after } of effectsOn(changes, 'sm_placements')) {
    if (after?.mode !== 'copy' || after.pinned || draft.touched.has(after.skill_uid)) continue
    const [path, skill] = [pathOfPlacement(after), skillByUid(draft.ctx, after.skill_uid)]
    if (!restored.has(path) || withPackages.has(path) || !skill || skill.missing) continue
    if (protectionOf(skill) === 'changed' || trackedCopyOf(skill.path).treeHash === after.written) continue
    draft.trash(path, skill.id)
    place(draft, skill, after.dir, after.name, 'copy')
  }
}

/** The first link or trial in a project lists it. It stays listed while later ones are there. */
function keepProjectsInUse({ draft, rows }: Reversal): void {
  for (const { before, after } of effectsOn({ rows: rows.changes }, 'sm_projects')) {
    if (before?.hidden !== 0 || after?.hidden === 0) continue
    const project = before.path
    const onTrial = plannedRows(draft, 'sm_trial_projects', { project }).some(
      ({ trial }) => plannedRows(draft, 'sm_trials', { id: trial, state: 'running' }).length > 0,
    )
    if (onTrial || plannedRows(draft, 'sm_targets', { project }).length > 0) showProject(draft, project)
  }
}

/** A trial follows an undo too, and may have gained a link that no operation in effect accounts for. */
function assertNoLinkIsStranded({ draft, rows }: Reversal): void {
  for (const { key, after } of effectsOn({ rows: rows.changes }, 'sm_trials')) {
    const [link] = after ? [] : plannedRows(draft, 'sm_placements', { trial: Number(key.id) })
    if (link) throw changedSince(pathOfPlacement(link))
  }
}

export const undoRules = (ctx: Context): UndoRules => ({
  ...dependencyRules(ctx),
  revertSettings: revertSettings(ctx),
  isRebuilt: (path) => isCardIndex(path) || isGitExclude(path),
  // A copy that has been refreshed again, or taken away, follows its skill after the plan instead.
  stillReversible: (effects, { rows }) =>
    withoutCopies(
      effects,
      refreshedCopies(effects).filter(
        ({ key, after }) => rows.get(rowAt('sm_placements', key))?.written !== after?.written,
      ),
    ),
  finish: (reversal, undone) => {
    for (const step of reversal.toRebuild) {
      if (isCardIndex(step.path)) rebuildCardIndex(reversal, step)
      else rebuildExclude(reversal, step, undone)
    }
    approveMerged(reversal, undone)
    if (!reversal.draft.restoresExactly) {
      assertNoLinkIsStranded(reversal)
      refreshRestoredCopies(reversal)
      keepProjectsInUse(reversal)
    }
    askForConsent(reversal)
  },
})
