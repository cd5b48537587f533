// A client's settings for one person in one project: what a trial adds there, and how it takes it out again.
import { basename, dirname, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { AliasTrial } from '#core/foundation/clients/common/client.ts'
import { type Entry, listEntries } from '#core/foundation/clients/common/wiring.ts'
import { CLIENTS, findClient } from '#core/foundation/clients/registry.ts'
import type { TrialRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { entryAt, isInside, realPath } from '#core/foundation/disk/locate.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { trackedIn } from '#core/foundation/git/local.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { ownDirOf, type Tool } from '#core/kernel/tools/catalogue.ts'
import { missingReadRules } from '#core/kernel/tools/read-rules.ts'
import { aliasOf, candidateFolder } from '#core/services/candidates/running.ts'
import { switchesOf } from '#core/features/agents/client-settings.ts'
import {
  originalOf,
  SettingsFile,
  withoutOurs,
  type FileRecord,
} from '#core/features/connections/settings-file.ts'

/** Where the client that needs an alias keeps them. */
export const localSettingsOf = (project: string): string | undefined =>
  CLIENTS.flatMap(({ trial }) => (trial?.by === 'alias' ? trial.settingsFile(project) : []))[0]

/** False if a change would reach a commit or another project. */
function isPrivate({ ctx }: Draft, path: string, project: string): boolean {
  const file = realPath(path)
  return isInside(file, project) && !(entryAt(file) && trackedIn(ctx.env, dirname(file))(basename(file)))
}

/** A user's own switch for the skill would not hold for the candidate's other name. */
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
