// Claude Code's settings for one person in one project: what a trial adds there, and how it takes it out again.
import { basename, dirname, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { TrialRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { entryAt, isInside, realPath } from '#core/foundation/disk/locate.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { trackedIn } from '#core/foundation/git/local.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { missingReadRules, readRuleFor } from '#core/kernel/tools/claude-code.ts'
import { aliasOf, candidateFolder } from '#core/services/candidates/running.ts'
import { claudeOverrides, claudeSettings } from '#core/features/agents/client-settings.ts'
import {
  originalOf,
  SettingsFile,
  withoutOurs,
  type FileRecord,
} from '#core/features/connections/settings-file.ts'
import type { Entry } from '#core/features/connections/settings-text.ts'

export const localSettingsOf = (project: string): string => join(project, '.claude', 'settings.local.json')

/** False if a change would reach a commit or another project. */
function isPrivate({ ctx }: Draft, project: string): boolean {
  const file = realPath(localSettingsOf(project))
  return isInside(file, project) && !(entryAt(file) && trackedIn(ctx.env, dirname(file))(basename(file)))
}

/** A user's own override of the skill would not hold for the candidate's other name. */
export const mayHideCurrent = (draft: Draft, trial: TrialRow, project: string): boolean =>
  isPrivate(draft, project) &&
  !Object.hasOwn(claudeOverrides(claudeSettings(draft.ctx, [project])), trial.name)

export function entriesFor(draft: Draft, trial: TrialRow, project: string, by: 'name' | 'alias'): Entry[] {
  const { ctx } = draft
  const hide: Entry = { kind: 'property', path: ['skillOverrides', trial.name], value: 'off', plain: true }
  // Where the current version's files can be read unasked, the candidate's must be too, or it would do worse.
  const allows =
    !missingReadRules(ctx).includes(readRuleFor(ctx, ctx.paths.skills)) && isPrivate(draft, project)
  const allow = (folder: string): Entry[] =>
    allows ? [{ kind: 'item', path: ['permissions', 'allow'], value: readRuleFor(ctx, folder) }] : []
  return [
    ...allow(dirname(candidateFolder(ctx.paths, trial))),
    ...(by === 'alias' ? [...allow(join(project, '.claude', 'skills', aliasOf(trial))), hide] : []),
  ]
}

/** True for settings with nothing but empty lists and tables. */
const isBlank = (bytes: Uint8Array): boolean =>
  /^[\s{}[\],]*$/.test(decodeText(bytes).replaceAll(/"\w+"\s*:/g, ''))

/** Makes the file hold exactly these entries of the trial's. Returns what to remember. */
export function setEntries(
  draft: Draft,
  project: string,
  entries: Entry[],
  record: FileRecord | null,
): FileRecord | null {
  if (entries.length === 0 && !record) return null
  const file = new SettingsFile(draft, localSettingsOf(project))
  const isInPlace = (entry: Entry): boolean => file.find(entry) !== undefined
  if (record && isDeepStrictEqual(entries, record.entries) && entries.every(isInPlace)) return record

  const without = withoutOurs(draft.ctx, file, record ?? undefined, [])
  if (entries.length === 0) {
    // Two trials that overlap each take the other's entries for the user's, and would leave a shell.
    const original = originalOf(draft.ctx, record)
    const isShell = without !== null && isBlank(without) && !(original && isBlank(original))
    if (file.bytes) file.save(isShell ? null : without, record?.entries ?? [], 'removed')
    return null
  }
  file.text = without ? decodeText(without) : ''
  for (const entry of entries.filter((each) => !isInPlace(each))) file.add(entry)
  file.save(file.edited, entries, 'added')
  return {
    file: file.path,
    without: without && draft.ctx.snapshots.put(Buffer.from(without)),
    left: hashOf(file.edited),
    entries,
  }
}
