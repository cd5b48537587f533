// Plan steps that change a tool's list through its own settings, and leave the folders as they are.
import { basename, dirname, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { Refusal } from '#shared/errors.ts'
import type { Lever, NamedSkill, SettingEdit } from '#core/foundation/clients/common/listing.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import { entryAt, isFolder, isInside, realPath } from '#core/foundation/disk/locate.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { trackedIn } from '#core/foundation/git/local.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import { nameIn } from '#core/foundation/skill-text/field-lines.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { skillsInside } from '#core/kernel/skills/discover.ts'
import type { Tool } from '#core/kernel/tools/catalogue.ts'
import {
  isUnset,
  ownSwitches,
  switchedFiles,
  withdrawSwitches,
  writeSwitches,
} from '#core/features/settings/switch-edits.ts'
import { excludeFromGit } from './git-exclude.ts'
import { settingsAfter, type ListEntry } from './tool-lists.ts'

type PlacedSkill = NamedSkill & { at: string }

/** False if a change would reach a commit or another project. */
export function isPrivate({ ctx }: Draft, path: string, project: string): boolean {
  const file = realPath(path)
  return isInside(file, project) && !(entryAt(file) && trackedIn(ctx.env, dirname(file))(basename(file)))
}

/** A damaged settings file must not stop every operation and scan. */
export function unlessDamaged<Result>(edit: () => Result): Result | undefined {
  try {
    return edit()
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    return undefined
  }
}

/** A project's file of personal settings stays out of commits, in a block of its own. */
function write(draft: Draft, project: string | null, edits: SettingEdit[]): void {
  writeSwitches(draft, edits)
  for (const file of new Set(edits.map((edit) => edit.file)))
    if (project && isInside(file, project) && draft.read(realPath(file))) excludeFromGit(draft, file, [''])
}

/** Takes back every switch that we have set. Call it after disconnecting, which may restore a file. */
export function withdrawAllSwitches(draft: Draft): void {
  for (const file of switchedFiles(draft)) excludeFromGit(draft, file, [])
  withdrawSwitches(draft)
}

/** The same edit for another folder. A switch lies in a project's own file, or names a path in the project. */
function relocated({ file, kind, path, value }: SettingEdit, newPath: (path: string) => string): SettingEdit {
  const moved = JSON.stringify(value, (_key, each) => (typeof each === 'string' ? newPath(each) : each))
  return { file: newPath(file), kind, path, value: JSON.parse(moved) }
}

/** Moves our switches to where `newPath` says that their projects are now. What the user has set there stays. */
export function moveSwitches(draft: Draft, newPath: (path: string) => string): void {
  const moves = ownSwitches(draft)
    .map((from) => ({ from, to: relocated(from, newPath) }))
    .filter(({ from, to }) => from.file !== to.file || !isDeepStrictEqual(from.value, to.value))
  for (const [former, ofFile] of Map.groupBy(moves, ({ from }) => from.file)) {
    const file = newPath(former)
    const isInProject = file !== former
    unlessDamaged(() => {
      withdrawSwitches(
        draft,
        ofFile.map(({ from }) => from),
      )
      if (isInProject) excludeFromGit(draft, former, [])
      if (isInProject && isFolder(dirname(file)) && trackedIn(draft.ctx.env, dirname(file))(basename(file)))
        return
      writeSwitches(draft, ofFile.map(({ to }) => to).filter(isUnset(draft, file)))
      if (isInProject && draft.read(realPath(file))) excludeFromGit(draft, file, [''])
    })
  }
}

/** Gives the edits for one entry, and for the skills inside it if the tool lists those too. */
function leverOf(
  draft: Draft,
  tool: Tool,
  project: string | null,
): (entry: PlacedSkill, to: Lever) => SettingEdit[] {
  const { levers, listing, skillRules } = findClient(tool.id) ?? {}
  const lever = levers?.skill(draft.ctx, project, settingsAfter(draft))
  let taken: Set<string> | undefined
  // A switch by name would cover another skill of that name too.
  const innerName = (at: string): string => {
    if (!skillRules?.goesByName) return ''
    const name = nameIn(textIfAny(join(at, ENTRY_FILE)) ?? '') ?? ''
    taken ??= new Set(draft.ctx.db.all<{ name: string }>('SELECT name FROM sm_skills').map((row) => row.name))
    return taken.has(name) ? '' : name
  }
  return (entry, to) => {
    const inner = listing?.listsInnerSkills ? skillsInside(entry.at) : []
    const skills = [entry, ...inner.map((at) => ({ link_name: basename(at), name: innerName(at), at }))]
    return skills.flatMap((skill) => lever?.(skill, to) ?? [])
  }
}

/**
 * Sets the tool's own switch for these entries, and returns those that it has no switch for. In a tool without
 * `hasTypedOnly`, `typed-only` switches them off.
 */
export function setSkills<Entry extends PlacedSkill>(
  draft: Draft,
  tool: Tool,
  project: string | null,
  entries: Entry[],
  to: Lever,
): Entry[] {
  if (entries.length === 0) return []
  const lever = leverOf(draft, tool, project)
  const planned = entries.map((entry) => ({
    entry,
    edits: lever(entry, to) ?? [],
  }))
  write(
    draft,
    project,
    planned.flatMap(({ edits }) => edits),
  )
  return planned.flatMap(({ entry, edits }) => (edits.length > 0 ? [] : [entry]))
}

/** Takes back the switches that we set for these entries. The user's own stay. */
export function resetSkills(draft: Draft, tool: Tool, project: string | null, entries: ListEntry[]): void {
  const lever = leverOf(draft, tool, project)
  withdrawSwitches(
    draft,
    entries.flatMap((entry) => lever(entry, 'listed')),
  )
}

/** `key` is a plugin folder's `vendor.key`. Returns false if the tool has no such switch there. */
export function setPlugin(
  draft: Draft,
  tool: Tool,
  project: string | null,
  key: string,
  on: boolean,
): boolean {
  const edits = findClient(tool.id)?.levers?.plugin?.(draft.ctx, project, key, on) ?? []
  write(draft, project, edits)
  return edits.length > 0
}

/** Makes the tool list descriptions, with room for a whole list of this size if it can. Never lowers the room. */
export function raiseRoom(draft: Draft, tool: Tool, characters: number): void {
  const { ctx } = draft
  const { levers, listing } = findClient(tool.id) ?? {}
  if (!levers?.room || !listing) return
  // The user may change to a model with the smallest window.
  const [read, window] = [settingsAfter(draft), listing.contextWindow?.smallest]
  const { room, describes } = listing.rules(ctx, [], read, window)
  if (room < characters || !describes) writeSwitches(draft, levers.room(ctx, characters, read, window))
}
