// Claude Code prefers a global skill to a project's of the same name, and its switches cannot tell the two apart.
// But of two links to one skill it keeps only the first by name. So `_deploy` beside `deploy` leaves the name to a locked
// project, which switches `_deploy` off. Elsewhere `/deploy` still loads the skill, by the name in its front matter
// or else by a command file.
// The link is there from the lock on, because an edit in another program shows through the global link at once.
import { basename, dirname, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import type { Levers, SettingEdit } from '#core/foundation/clients/common/listing.ts'
import { CLIENTS, findClient } from '#core/foundation/clients/registry.ts'
import type { PlacementRow, SkillRow, Tables } from '#core/foundation/db/rows.ts'
import { entryAt, isFolder, isWritable, peekFolder, realPath } from '#core/foundation/disk/locate.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import { nameIn } from '#core/foundation/skill-text/field-lines.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { globalAliasOf, isGlobalAlias, nameBehindAlias } from '#core/kernel/reading/global-aliases.ts'
import { isOurLink, pathOfPlacement, placementsIn } from '#core/kernel/reading/ownership.ts'
import { hiddenIn } from '#core/kernel/records/hidden-rows.ts'
import { inOriginalHome } from '#core/kernel/skills/original-home.ts'
import { ownDirOf, runningTool, type Tool } from '#core/kernel/tools/catalogue.ts'
import { projectsAtWork } from '#core/services/fit/projects.ts'
import {
  isUnset,
  ownSwitches,
  switchedFiles,
  withdrawSwitches,
  writeSwitches,
} from '#core/features/settings/switch-edits.ts'
import { plannedSkills } from './follow-commands.ts'
import { excludeFromGit } from './git-exclude.ts'
import { isPrivate, unlessDamaged } from './levers.ts'
import { followPointers } from './pin-pointers.ts'
import { isDeleted, storedPins } from './pins.ts'
import { placedByDraft, rowsAfter } from './planned-layout.ts'
import { isUnlinked, skillCommandsOf } from './skill-commands.ts'
import { settingsAfter } from './tool-lists.ts'

/** A global skill of ours that makes way. */
interface Rival {
  name: string
  skill: SkillRow
  /** What its command file does, if its front matter cannot keep its name. */
  command?: 'loads' | 'passes on'
}

const placedIn = (draft: Draft, dir: string): PlacementRow[] =>
  rowsAfter(draft, 'sm_placements', [...placementsIn(draft.ctx, dir).values()]).filter(
    (row) => row.dir === dir,
  )

const isStillOurs = (placement: PlacementRow): boolean =>
  isOurLink(placement) ||
  (placement.mode === 'copy' && entryAt(pathOfPlacement(placement))?.isDirectory() === true)

/** Gives nothing if the user has a command of the skill's name, or an entry of its alias's. */
function rivalAt(draft: Draft, tool: Tool, dir: string): (placement: PlacementRow) => Rival | undefined {
  const [planned, placedNow] = [plannedSkills(draft), placedByDraft(draft, dir)]
  const renamed = new Set(
    draft.rows.flatMap(({ table, key }) => (table === 'sm_renames' ? key.skill_uid : [])),
  )
  const commands = skillCommandsOf(draft.ctx, tool.id)
  return (placement) => {
    const { name, skill_uid: uid } = placement
    const [skill, alias] = [planned.row(uid), globalAliasOf(name)]
    if (!skill || !commands?.hasRoom(draft, name) || !(placedNow.has(uid) || isStillOurs(placement)))
      return undefined
    if (entryAt(join(dir, alias)) && !isGlobalAlias(dir, alias)) return undefined
    const text = planned.text(skill) ?? ''
    const declared = renamed.has(uid) ? skill.link_name : nameIn(text)
    const needsCommand = declared !== name || findClient(tool.id)?.skillCommand?.isBuiltIn(name) === true
    if (!needsCommand) return { name, skill }
    return { name, skill, command: commands.canLoad(skill, text) ? 'loads' : 'passes on' }
  }
}

/** By project, our global links and copies that have a pinned copy's name, or are another version of it. */
export function rivalsOfPins(draft: Draft, tool: Tool): Map<string, Rival[]> {
  const dir = tool.globalDir && realPath(tool.globalDir)
  if (!dir || !draft.canLinkIn(dir) || (isFolder(dir) && !isWritable(dir))) return new Map()
  const global = placedIn(draft, dir).filter(({ trial }) => trial === null)
  const asRival = rivalAt(draft, tool, dir)
  const pins = rowsAfter(draft, 'sm_pins', storedPins(draft.ctx)).filter(({ project }) => !isDeleted(project))
  return new Map(
    [...new Set(pins.map(({ project }) => project))].map((project) => {
      const own = ownDirOf(tool, project)
      const copies = own ? placedIn(draft, realPath(own)).filter(({ pinned }) => pinned) : []
      const met = global.filter(({ name, skill_uid }) =>
        copies.some((copy) => copy.name === name || copy.skill_uid === skill_uid),
      )
      return [project, met.flatMap((placement) => asRival(placement) ?? [])]
    }),
  )
}

/** The rivals for which the project has another folder of their name. It takes the name, and both would be listed. */
function namesakesIn(draft: Draft, tool: Tool, project: string, rivals: Rival[]): string[] {
  const own = ownDirOf(tool, project)
  const dir = own && realPath(own)
  if (!dir) return []
  const placed = new Map(placedIn(draft, dir).map((placement) => [placement.name, placement]))
  return rivals.flatMap(({ name, skill }) => {
    const [path, placement] = [join(dir, name), placed.get(name)]
    if (draft.isVacant(path)) return []
    const isAnother = placement
      ? placement.mode === 'copy' || placement.skill_uid !== skill.uid
      : isFolder(path) && realPath(path) !== skill.path && entryAt(join(path, ENTRY_FILE))
    return isAnother && dir !== (tool.globalDir && realPath(tool.globalDir)) ? name : []
  })
}

function followCommands(draft: Draft, tool: Tool, aliases: Set<string>, rivals: Rival[]): void {
  const commands = skillCommandsOf(draft.ctx, tool.id)
  const tidied = rowsAfter(draft, 'sm_hidden', hiddenIn(draft.ctx, tool.id)).filter(
    (row) => row.tool === tool.id && isUnlinked(row),
  )
  for (const name of [...aliases].flatMap((alias) => nameBehindAlias(alias) ?? [])) {
    const rival = rivals.find((each) => each.name === name)
    if (rival?.command === 'loads') commands?.follow(draft, name, rival.skill)
    else if (rival?.command) commands?.passOn(draft, name, globalAliasOf(name))
    else if (commands?.isOurs(draft, name) && !tidied.some((row) => row.name === name))
      commands.follow(draft, name, undefined)
  }
}

/** Returns the aliases that are there before or after the draft. */
function followLinks(draft: Draft, tool: Tool, dir: string, names: string[]): Set<string> {
  const onDisk = peekFolder(dir).flatMap(({ name }) => (isGlobalAlias(dir, name) ? name : []))
  const restored = draft.steps.flatMap((step) =>
    step.kind === 'link' && step.path === join(dir, globalAliasOf(basename(step.target))) ? step : [],
  )
  const wanted = names.map(globalAliasOf)
  for (const { path, target } of restored)
    if (!wanted.includes(basename(path))) draft.unlink(path, undefined, target)
  for (const alias of onDisk.filter((each) => !wanted.includes(each) && !draft.isVacant(join(dir, each)))) {
    draft.unlink(join(dir, alias))
    // It goes first, so that an undo makes it last: a junction needs the folder that it leads to.
    draft.steps.unshift(...draft.steps.splice(-1))
  }
  const added = names.filter((name) => draft.isVacant(join(dir, globalAliasOf(name))))
  for (const name of added) draft.link(join(dir, globalAliasOf(name)), WINDOWS ? join(dir, name) : name)
  if (added.length > 0) draft.notice('pin.makesWay', { tool: tool.name, skills: added.join(', ') })
  return new Set([...onDisk, ...wanted, ...restored.map(({ path }) => basename(path))])
}

interface Wanted {
  aliases: Set<string>
  edits: SettingEdit[]
}

/** Makes `wanted` our only switches for these aliases in one file. What the user has set for an alias stays. */
function setSwitches(draft: Draft, project: string | null, file: string, wanted: Wanted): void {
  const before = draft.steps.length
  const ours = ownSwitches(draft).filter(
    (edit) => edit.file === file && wanted.aliases.has(edit.path.at(-1) ?? ''),
  )
  const isWanted = ({ path, value }: SettingEdit): boolean =>
    wanted.edits.some((edit) => isDeepStrictEqual([edit.path, edit.value], [path, value]))
  const spare = ours.filter((edit) => !isWanted(edit))
  if (spare.length > 0) withdrawSwitches(draft, spare)
  const lacking = wanted.edits.length > 0 ? wanted.edits.filter(isUnset(draft, file)) : []
  if (lacking.length > 0 && (project === null || isPrivate(draft, file, project)))
    writeSwitches(draft, lacking)
  const mayHaveChanged = draft.steps.length > before || (draft.undoes !== null && ours.length > 0)
  if (project !== null && mayHaveChanged)
    excludeFromGit(draft, file, switchedFiles(draft).has(file) ? [''] : [])
}

function makeWayIn(draft: Draft, tool: Tool, dir: string, lever: NonNullable<Levers['alias']>): void {
  const { ctx } = draft
  const rivals = rivalsOfPins(draft, tool)
  const all = [...rivals.values()].flat()
  const names = [...new Set(all.map(({ name }) => name))].sort()
  const aliases = followLinks(draft, tool, dir, names)
  if (aliases.size === 0) return
  followCommands(draft, tool, aliases, all)
  const isWithinReach = (folder: string): boolean => isFolder(folder) && !inOriginalHome(ctx)(folder)
  const listed = rowsAfter(
    draft,
    'sm_projects',
    ctx.db.all<Tables['sm_projects']>('SELECT * FROM sm_projects'),
  )
  // A project with no skills of its own may still switch a global one off, and the alias must follow.
  const projects = [...new Set([...listed.map(({ path }) => path), ...projectsAtWork(ctx).keys()])]
    .filter((project) => !listed.some(({ path, hidden }) => hidden && path === project))
    .filter(isWithinReach)
  const followed = new Set<string>()
  for (const project of [null, ...projects]) {
    unlessDamaged(() => {
      const { file, editsFor } = lever(ctx, project, settingsAfter(draft))
      followed.add(file)
      const locked = (rivals.get(project ?? '') ?? []).map(({ name }) => name)
      const own = project === null ? [] : namesakesIn(draft, tool, project, all)
      const edits = names.flatMap((name) =>
        editsFor(name, globalAliasOf(name), locked.includes(name) || own.includes(name)),
      )
      const winning = names.filter(
        (name) => own.includes(name) && !locked.includes(name) && !isGlobalAlias(dir, globalAliasOf(name)),
      )
      if (project !== null && winning.length > 0)
        draft.notice('pin.ownWins', { project, tool: tool.name, skills: winning.join(', ') })
      setSwitches(draft, project, file, { aliases, edits })
    })
  }
  // A project that is no longer listed may still have our switches.
  for (const file of switchedFiles(draft)) {
    if (!followed.has(file) && isWithinReach(dirname(file)))
      unlessDamaged(() => setSwitches(draft, dirname(file), file, { aliases, edits: [] }))
  }
}

/** Gives each tool the aliases with their switches, or the pointers, that the draft's pins and links call for. */
export function makeWayForPins(draft: Draft): void {
  for (const { id, levers } of CLIENTS) {
    const tool = levers?.alias && runningTool(draft.ctx, id)
    const dir = tool?.globalDir && realPath(tool.globalDir)
    if (levers?.alias && tool && dir && !inOriginalHome(draft.ctx)(dir))
      makeWayIn(draft, tool, dir, levers.alias)
  }
  followPointers(draft)
}
