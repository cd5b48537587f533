import { dirname, join, relative } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import { message } from '#shared/messages.ts'
import { isManaged } from '#shared/model/skill.ts'
import { newUid } from '#core/foundation/db/uid.ts'
import { isInside, realPath } from '#core/foundation/disk/locate.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import { encodeLike, withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { diffOfBytes } from '#core/foundation/trees/diff.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { protectionOf } from '#core/kernel/skills/skills.ts'
import { Folders } from '#core/features/lint/folders.ts'
import { mendFrontMatter } from '#core/features/lint/mend.ts'
import { applyEdits } from '#core/features/lint/references.ts'
import { checkPage, readPages } from '#core/features/lint/skill.ts'
import { entryOf, subjectsAt, type LintSubject } from '#core/features/lint/targets.ts'
import { openForChange, reviseEntry, requireText } from './immutable.ts'

/** Renames through a temporary name, because some file systems ignore letter case. */
function renameEntry(draft: Draft, subject: LintSubject): void {
  const between = join(subject.path, `${ENTRY_FILE}.${newUid()}`)
  const [from, path] = [entryOf(subject), join(subject.path, ENTRY_FILE)]
  draft.move(from, between)
  draft.move(between, path)
  draft.changes.splice(-2, 2, { action: 'move', path, from, skill: subject.skill?.id })
}

async function fixSkill(draft: Draft, subject: LintSubject, folders: Folders): Promise<void> {
  const paths = [...readPages(subject, folders)]
    .filter(({ faults }) => faults.some(({ fixable }) => fixable))
    .map(({ path }) => path)
  if (paths.length === 0) return
  if (subject.skill?.kind === 'plugin' || subject.skill?.kind === 'builtin')
    return draft.notice('notice.lintReadOnly', { path: subject.path })
  const skill =
    subject.skill && isManaged(subject.skill.kind) ? await openForChange(draft, subject.skill.id) : undefined
  if (subject.skill) draft.about(subject.skill, { reread: true })

  for (const path of paths) {
    const isEntry = path === entryOf(subject)
    const real = realPath(path)
    // A link could lead to a file that is someone else's, or to a protected SKILL.md.
    if (!isInside(real, subject.path) || (!isEntry && real === realPath(entryOf(subject)))) {
      draft.notice('notice.lintLinked', { path })
      continue
    }
    const before = draft.read(real)
    const stepsBefore = draft.steps.length
    const edited = applyEdits(
      withLineFeeds(requireText(before, path)),
      checkPage(subject, path, before, folders).edits,
    )
    const text = isEntry ? mendFrontMatter(edited, subject.linkName) : edited
    const manner = isEntry && before ? Buffer.from(decodeText(before)) : before
    if (isEntry && skill) {
      draft.defaultReason = 'lint --fix'
      if (protectionOf(skill) === 'changed') draft.notice('notice.includesOutsideEdit', { skill: skill.id })
      reviseEntry(draft, skill, text, manner)
    } else {
      const after = encodeLike(manner, text)
      draft.write(real, after, subject.skill?.id)
      if (!before || !after.equals(before))
        draft.diffs.push(diffOfBytes(relative(dirname(subject.path), path), before, after))
    }
    // Undo checks a file's content under one name, so a rename waits until the text needs no more mending.
    if (isEntry && subject.entryFile !== ENTRY_FILE && draft.steps.length === stepsBefore) {
      renameEntry(draft, subject)
      if (skill && !skill.mutable) draft.consent('consent.revise', { skill: skill.id })
    }
  }
}

export async function planLintFix(draft: Draft, input: ParsedInput<'lint.fix'>): Promise<void> {
  draft.summary = message('op.lintFix')
  const folders = new Folders()
  const subjects = subjectsAt(draft.ctx, input.targets, folders)
  for (const [index, subject] of subjects.entries()) {
    await fixSkill(draft, subject, folders)
    await draft.ctx.job.step('skills', index + 1, subjects.length)
  }
}
