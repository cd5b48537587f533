import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { assertPerson } from '#core/foundation/clients/caller.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { encodeLike } from '#core/foundation/skill-text/line-endings.ts'
import { diffOfBytes } from '#core/foundation/trees/diff.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { openForChange } from '#core/features/editing/immutable.ts'
import {
  caseFileText,
  casePath,
  parseCaseFile,
  TRIGGER_FILE,
  withEntries,
} from '#core/features/testing/drafts/case-file.ts'
import { promptKey, readTriggerCases } from '#core/features/testing/trigger/cases.ts'
import { findMisses, keyOf } from './find.ts'

/** Tells whether a prompt is among the skill's trigger cases. */
export function hasCase(skill: SkillRow): (text: string) => boolean {
  const known = new Set(readTriggerCases(skill).cases.map(({ query }) => promptKey(query)))
  return (text) => known.has(promptKey(text))
}

export async function planSaveMiss(draft: Draft, { key, dryRun }: ParsedInput<'misses.save'>): Promise<void> {
  assertPerson(draft.ctx)
  const [miss] = await findMisses(draft.ctx, (ask) => keyOf(ask) === key)
  if (!miss) throw new Refusal('misses.noSuchPrompt', { key })
  const { skill, text } = miss
  // A skill that was only found is a folder like any other.
  if (skill.kind === 'found') draft.about(skill, { reread: true })
  else await openForChange(draft, skill.id)
  draft.summary = message('op.saveMiss', { skill: skill.id })
  if (hasCase(skill)(text)) return draft.notice('misses.hasCase', { skill: skill.id })

  const path = casePath(realPath(skill.path), TRIGGER_FILE)
  const current = draft.read(path)
  const file = parseCaseFile(path, caseFileText(current, path) ?? '[]\n')
  const entry = file.entries.some((each) => 'expect' in each)
    ? { prompt: text, expect: 'trigger' }
    : { query: text, should_trigger: true }
  const bytes = encodeLike(current, withEntries(file, [entry]))
  draft.diffs.push(diffOfBytes(TRIGGER_FILE, current, bytes))
  // Planning a write stores its bytes, and a dry run must store no prompt.
  if (!dryRun) draft.write(path, bytes, skill.id)
}
