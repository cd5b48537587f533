// Some tools may take a global skill for a project's pinned copy, and cannot switch it off for one project.
// A file in each checkout of the project, which stays out of git, sends them to the copy.
import { dirname, join, relative, sep } from 'node:path'
import type { SettingEdit } from '#core/foundation/clients/common/listing.ts'
import type { LockedSkill, Pointer } from '#core/foundation/clients/common/pointer.ts'
import { CLIENTS, findClient } from '#core/foundation/clients/registry.ts'
import type { PlacementRow } from '#core/foundation/db/rows.ts'
import { entryAt, isFolder, isWritable, realPath, selfAndParents } from '#core/foundation/disk/locate.ts'
import { parseSkill } from '#core/foundation/skill-text/document.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'
import { keptBytes } from '#core/foundation/trees/tree.ts'
import { survivingManifest } from '#core/kernel/history/iterations.ts'
import { Draft } from '#core/kernel/journal/draft.ts'
import { pathOfPlacement } from '#core/kernel/reading/ownership.ts'
import { inOriginalHome } from '#core/kernel/skills/original-home.ts'
import { knownProjects, otherDirsOf, ownDirOf, type Tool } from '#core/kernel/tools/catalogue.ts'
import { checkoutsOf } from '#core/kernel/tools/worktrees.ts'
import {
  disownSwitch,
  ownSwitches,
  switchedFiles,
  withdrawSwitches,
  writeSwitches,
} from '#core/features/settings/switch-edits.ts'
import { excludeFromGit } from './git-exclude.ts'
import { Layout } from './layout.ts'
import { isPrivate, unlessDamaged } from './levers.ts'
import { followLockRules } from './lock-rules.ts'
import { isDeleted, pinsOf, storedPins } from './pins.ts'
import { rowsAfter } from './planned-layout.ts'
import { isLoaded, settingsAfter, ToolLists } from './tool-lists.ts'

const POINTERS = CLIENTS.flatMap(({ pointer }) => pointer ?? [])

/** A global skill that has a pinned copy's name, or is another version of it. */
export interface Namesake extends LockedSkill {
  /** The name in the copy's front matter, which may not be its folder's. */
  declared: string
  /** The copy lies in a folder that the tool reads. */
  isRead: boolean
}

const foldersIn = (tool: Tool, project: string): string[] =>
  [ownDirOf(tool, project) ?? [], otherDirsOf(tool, project)].flat().map(realPath)

/** Gives the namesakes that a tool meets in a project, once the draft is applied. */
export function namesakesFor(draft: Draft, lists: ToolLists, tool: Tool): (project: string) => Namesake[] {
  const { ctx } = draft
  const global = lists.after(draft).places(tool, null).filter(isLoaded)
  const renamed = draft.rows.flatMap(({ table, key }) => (table === 'sm_renames' ? key.skill_uid : []))
  const stored = ctx.db.all<PlacementRow>('SELECT * FROM sm_placements WHERE pinned')
  const copies = rowsAfter(draft, 'sm_placements', stored).filter(({ pinned }) => pinned)
  return (project) => {
    const read = foldersIn(tool, project)
    const dirs = [...read, ...lists.layout.tools.flatMap((each) => foldersIn(each, project))]
    const met = pinsOf(draft, project).flatMap((pin) => {
      const own = copies.filter(({ skill_uid }) => skill_uid === pin.skill_uid)
      const [copy] = dirs.flatMap((dir) => own.filter((each) => each.dir === dir))
      if (!copy) return []
      const entry = keptBytes(ctx.snapshots, entryFileIn(survivingManifest(ctx, pin.files)))
      const { name: declared, description } = parseSkill(entry, pin.name, ENTRY_FILE)
      const folder = relative(project, pathOfPlacement(copy)).replaceAll(sep, '/')
      return global
        .filter(
          ({ uid, name, plugin }) =>
            uid === pin.skill_uid || (!plugin && [declared, pin.name].includes(name)),
        )
        .map(({ uid, name, link_name }) => (renamed.includes(uid) ? link_name : name))
        .map((name) => ({ name, folder, description, declared, isRead: read.includes(copy.dir) }))
    })
    return [...new Map(met.map((each) => [each.name, each])).values()].sort((a, b) =>
      a.name < b.name ? -1 : 1,
    )
  }
}

interface Placed {
  edit: SettingEdit
  checkout: string
}

const holdsOnly = (draft: Draft, { file, value }: SettingEdit): boolean =>
  settingsAfter(draft).text(file) === value

/** A moved or copied project brings its pointers, and we have no record of those. */
function isUsers(draft: Draft, edit: SettingEdit): boolean {
  if (draft.isVacant(edit.file)) return false
  const ours = ownSwitches(draft).find(({ file }) => file === edit.file) ?? edit
  return !unlessDamaged(() => holdsOnly(draft, ours))
}

function canWrite({ edit: { file }, checkout }: Placed): boolean {
  const parent = selfAndParents(dirname(file)).find((each) => entryAt(each)) ?? checkout
  return isFolder(parent) && isWritable(parent) && realPath(file) === file
}

/**
 * The pointer for each checkout that can have one. Git must see a file that holds anything of the user's: it may be
 * meant for a commit, and a pull overwrites an ignored file without a word.
 */
export function pointersFor(draft: Draft, pointer: Pointer, project: string, met: Namesake[]): Placed[] {
  const value = pointer.text(met)
  const placedIn = (checkout: string): Placed => ({
    edit: { file: join(checkout, pointer.file), kind: 'property', path: [], value },
    checkout,
  })
  const own = placedIn(project)
  if (!canWrite(own) || isUsers(draft, own.edit)) return []
  const others = checkoutsOf([project]).map(({ path }) => placedIn(path))
  const taken = others.filter(({ edit }) => isUsers(draft, edit))
  // Worktrees share what git ignores, so our line would hide that file too.
  if (taken.some(({ edit, checkout }) => isPrivate(draft, edit.file, checkout))) return []
  const [known, isInOriginal] = [knownProjects(draft.ctx), inOriginalHome(draft.ctx)]
  const free = others.filter((each) => !taken.includes(each) && canWrite(each))
  return [own, ...free.filter(({ checkout }) => !known.includes(checkout) && !isInOriginal(checkout))]
}

interface Wanted extends Placed {
  isWorktree: boolean
  /** For the plan's notice. */
  about: { tool: string; skills: string }
}

interface Meeting {
  tool: Tool
  project: string
  met: Namesake[]
}

/** Where a tool that we can guide meets namesakes. */
function meetingsIn(draft: Draft, projects: string[]): Meeting[] {
  const layout = projects.length > 0 ? new Layout(draft.ctx) : undefined
  const canGuide = ({ id }: Tool) => findClient(id)?.pointer ?? findClient(id)?.lockRule
  const tools = layout?.tools.filter((tool) => tool.installed && canGuide(tool)) ?? []
  if (!layout || tools.length === 0) return []
  const lists = new ToolLists(layout)
  return tools.flatMap((tool) => {
    const namesakesIn = namesakesFor(draft, lists, tool)
    return projects
      .map((project) => ({ tool, project, met: namesakesIn(project) }))
      .filter(({ met }) => met.length > 0)
  })
}

function wantedAt(draft: Draft, { tool, project, met }: Meeting): Wanted[] {
  const pointer = findClient(tool.id)?.pointer
  const about = { tool: tool.name, skills: met.map(({ name }) => name).join(', ') }
  return (pointer ? pointersFor(draft, pointer, project, met) : []).map(({ edit, checkout }) => ({
    edit,
    checkout,
    isWorktree: checkout !== project,
    about,
  }))
}

/** The checkout whose pointer this edit is, if it is one. */
function checkoutOf({ file }: SettingEdit): string | undefined {
  const end = POINTERS.map((pointer) => join(sep, pointer.file)).find((each) => file.endsWith(each))
  return end && file.slice(0, -end.length)
}

function removeEmptiedFolders(draft: Draft): void {
  const written = new Set(draft.steps.flatMap(({ kind, path }) => (kind === 'write' ? path : [])))
  // As they were before the draft.
  for (const edit of ownSwitches(new Draft(draft.ctx))) {
    const checkout = written.has(edit.file) && draft.isVacant(edit.file) && checkoutOf(edit)
    for (const folder of checkout ? selfAndParents(dirname(edit.file)) : []) {
      if (folder === checkout) break
      if (!draft.isVacant(folder)) draft.removeEmptyFolder(folder)
    }
  }
}

/** A file that git has come to track stays as it is. */
function withdraw(draft: Draft, edit: SettingEdit): void {
  const { file } = edit
  if (!isPrivate(draft, file, checkoutOf(edit) ?? file)) return disownSwitch(draft, edit)
  if (!draft.isVacant(file) && !holdsOnly(draft, edit)) draft.notice('pin.fileIsYours', { path: file })
  withdrawSwitches(draft, [edit])
}

function write(draft: Draft, { edit, checkout, isWorktree, about }: Wanted): void {
  const isThere = !draft.isVacant(edit.file)
  if (isThere && (switchedFiles(draft).has(edit.file) || !holdsOnly(draft, edit))) return
  if (!isPrivate(draft, edit.file, checkout)) return
  // Written anew, one that came with the project goes on record.
  if (isThere) draft.write(edit.file, null)
  writeSwitches(draft, [edit])
  if (!isWorktree && !entryAt(edit.file)) draft.notice('pin.pointsToCopy', { ...about, path: edit.file })
}

/** Gives every checkout the pointers that the draft's pins and global skills call for, and no others. */
export function followPointers(draft: Draft): void {
  const isInOriginal = inOriginalHome(draft.ctx)
  const locked = new Set(rowsAfter(draft, 'sm_pins', storedPins(draft.ctx)).map(({ project }) => project))
  const meetings = meetingsIn(
    draft,
    [...locked].filter((project) => isFolder(project) && !isInOriginal(project)),
  )
  followLockRules(draft, new Map(meetings.map(({ tool }) => [tool.id, tool.name])))
  const wanted = meetings.flatMap((meeting) => wantedAt(draft, meeting))
  const spare = ownSwitches(draft).filter((own) => {
    const checkout = checkoutOf(own)
    return (
      checkout &&
      (isFolder(checkout) || isDeleted(checkout)) &&
      !isInOriginal(checkout) &&
      !wanted.some(({ edit }) => edit.file === own.file && edit.value === own.value)
    )
  })
  const before = draft.steps.length
  for (const edit of spare) unlessDamaged(() => withdraw(draft, edit))
  for (const each of wanted) unlessDamaged(() => write(draft, each))
  if (draft.steps.length > before || spare.length > 0 || draft.undoes !== null) {
    for (const { file } of spare) excludeFromGit(draft, file, [])
    const written = switchedFiles(draft)
    // Worktrees share their repository's lines.
    for (const { edit, isWorktree } of wanted)
      if (!isWorktree && written.has(edit.file)) excludeFromGit(draft, edit.file, [''])
  }
  removeEmptiedFolders(draft)
}
