// A client's settings for one person in one project: what a trial adds there, and how it takes it out again.
import { dirname, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { AliasTrial } from '#core/foundation/clients/common/client.ts'
import { type Entry, listEntries } from '#core/foundation/clients/common/wiring.ts'
import { CLIENTS, findClient } from '#core/foundation/clients/registry.ts'
import type { TrialRow } from '#core/foundation/db/rows.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { ownDirOf, type Tool } from '#core/kernel/tools/catalogue.ts'
import { missingReadRules } from '#core/kernel/tools/read-rules.ts'
import { aliasOf, candidateFolder } from '#core/services/candidates/running.ts'
import { switchesOf } from '#core/kernel/tools/client-settings.ts'
import { SettingsFile, type FileRecord } from '#core/features/settings/settings-file.ts'
import { isPrivate } from '#core/features/targets/levers.ts'

/** The project's settings file of the client that loads a candidate under an alias. */
export const localSettingsOf = (project: string): string | undefined =>
  CLIENTS.flatMap(({ trial }) => (trial?.by === 'alias' ? trial.settingsFile(project) : []))[0]

/** False if the user has a setting of their own for the skill, because it would not apply to the alias. */
export const mayHideCurrent = (
  draft: Draft,
  { name }: TrialRow,
  project: string,
  tool: Tool,
  how: AliasTrial,
): boolean =>
  isPrivate(draft, how.settingsFile(project), project) &&
  switchesOf(draft.ctx, tool.id, [project])({ name, link_name: name }) === undefined

/** What the settings must hold for a tool that gets the candidate, under the skill's name or an alias. */
export function entriesFor(
  draft: Draft,
  trial: TrialRow,
  project: string,
  tool: Tool,
  aliased: boolean,
): Entry[] {
  const { ctx } = draft
  const { trial: how, readPermission: permission } = findClient(tool.id) ?? {}
  if (how?.by !== 'alias') return []
  const hide = aliased ? [how.switchOff(trial.name)] : []
  // Where the current version's files can be read unasked, the candidate's must be too, or it would do worse.
  const allows =
    permission &&
    !missingReadRules(ctx, tool.id).includes(permission.ruleFor(ctx, ctx.paths.skills)) &&
    isPrivate(draft, how.settingsFile(project), project)
  if (!allows) return hide
  const own = aliased && ownDirOf(tool, project)
  const folders = [dirname(candidateFolder(ctx.paths, trial)), ...(own ? [join(own, aliasOf(trial))] : [])]
  const rules = folders.map((folder) => permission.ruleFor(ctx, folder))
  return [...listEntries(permission.list, rules), ...hide]
}

/** True for settings with nothing but empty lists and tables. */
const isBlank = (bytes: Uint8Array): boolean =>
  /^[\s{}[\],]*$/.test(decodeText(bytes).replaceAll(/"\w+"\s*:/g, ''))

/** Makes the file hold exactly these entries of the trial's. Returns what to remember. */
export function setEntries(
  draft: Draft,
  path: string,
  entries: Entry[],
  record: FileRecord | null,
): FileRecord | null {
  if (entries.length === 0 && !record) return null
  const file = new SettingsFile(draft, path)
  const isInPlace = (entry: Entry): boolean => file.find(entry) !== undefined
  if (record && isDeepStrictEqual(entries, record.entries) && entries.every(isInPlace)) return record

  if (entries.length > 0) return { ...file.replaceOurs(record, entries), file: file.path, entries }

  // With two trials in a project, each takes the other's entries for the user's, which would leave an empty file.
  const [without, original] = [file.withoutOurs(record, []), file.originalOf(record)]
  const isLeftEmpty = without !== null && isBlank(without) && !(original && isBlank(original))
  if (file.bytes) file.save(isLeftEmpty ? null : without, record?.entries ?? [], 'removed')
  return null
}
