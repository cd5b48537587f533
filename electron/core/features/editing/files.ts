import { readFileSync } from 'node:fs'
import { relative, sep } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { MAX_TEXT_BYTES } from '#shared/limits.ts'
import { message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, targetAt } from '#core/foundation/disk/locate.ts'
import { editableText } from '#core/foundation/disk/text.ts'
import { canHold, libraryDisk } from '#core/foundation/disk/portable.ts'
import { cardAt } from '#core/foundation/skill-text/card-paths.ts'
import { encodeLike, withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { assertUnchanged } from '#core/foundation/skill-text/merge.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { entryPathOf, requireSkill } from '#core/kernel/skills/skills.ts'
import { updateCardIndex } from '#core/services/cards/card-index.ts'
import { mutablePath, pathInSkill } from '#core/services/cards/skill-paths.ts'
import { filesOf, noticeImpactOfFiles } from '#core/services/graph/impact.ts'
import { noticeLintErrors } from '#core/features/lint/notices.ts'
import { hideSecrets } from './card-secrets.ts'
import { openForChange, requireText } from './immutable.ts'
import { findOlderBase, guardLaterChanges } from './older-base.ts'

export const readSkillFile = (ctx: Context, input: ParsedInput<'files.read'>) =>
  readFileOf(requireSkill(ctx, input.id), input.path)

export function readFileOf(skill: SkillRow, file: string): { text: string | null; size: number } {
  // SKILL.md can be read even if it is a link to a file outside the skill.
  const path = file === skill.entry_file ? entryPathOf(skill) : pathInSkill(skill, file)
  const stats = targetAt(path)
  if (!stats?.isFile()) throw new Refusal(stats ? 'error.notAFile' : 'error.noSuchPath', { path })
  return { text: stats.size > MAX_TEXT_BYTES ? null : editableText(readFileSync(path)), size: stats.size }
}

export async function planSaveFile(draft: Draft, input: ParsedInput<'files.save'>): Promise<void> {
  const skill = await openForChange(draft, input.id)
  const path = mutablePath(skill, input.path)
  const current = draft.read(path)
  if (!current && !canHold(libraryDisk(draft.ctx.paths), relative(skill.path, path).replaceAll(sep, '/')))
    throw new Refusal('error.unportableName', { path: input.path })
  if (current && input.base === null) throw new Refusal('error.fileExists', { path })
  if (current && typeof input.base === 'string')
    assertUnchanged(path, input.base, requireText(current, path), input.text)
  const live = input.base === undefined && current && editableText(current)
  const older = live ? findOlderBase(draft.ctx, skill, input.path, live, input.text) : undefined
  // A user may freely overwrite their own earlier edits to these files.
  if (!older?.isOwn) guardLaterChanges(draft, path, older)

  draft.summary = message(input.merged ? 'op.saveFileMerged' : 'op.saveFile', {
    skill: skill.id,
    path: input.path,
  })
  const text = cardAt(input.path) ? hideSecrets(draft, input.text) : input.text
  const bytes = current ? encodeLike(current, withLineFeeds(text)) : Buffer.from(text)
  draft.write(path, bytes, skill.id)
  noticeLintErrors(draft, skill, path, bytes)
  noticeImpactOfFiles(draft, skill, [
    { path: input.path, before: current && editableText(current), after: input.text },
  ])
  if (cardAt(input.path)) updateCardIndex(draft, skill, new Map([[input.path, text]]))
}

export async function planDeleteFile(draft: Draft, input: ParsedInput<'files.delete'>): Promise<void> {
  const skill = await openForChange(draft, input.id)
  // A link is deleted itself, not what it leads to.
  const path = mutablePath(skill, input.path, { followLink: false })
  if (!entryAt(path)) throw new Refusal('error.noSuchPath', { path })
  draft.summary = message('op.deleteFile', { skill: skill.id, path: input.path })
  draft.trash(path, skill.id, { record: null })
  noticeImpactOfFiles(draft, skill, [{ path: input.path, before: filesOf(skill)(input.path), after: null }])
  if (cardAt(input.path)) updateCardIndex(draft, skill, new Map([[input.path, null]]))
}
