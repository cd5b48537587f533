// A small command file keeps `/name` working for a skill that tidying took out of a folder that other tools read.
// It lasts as long as the skill is on record as unlinked from that tool.
import { join, relative } from 'node:path'
import type { SkillCommand } from '#core/foundation/clients/common/listing.ts'
import { clientIds, findClient } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { HiddenRow, SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, isFolder, isInside, peekFolder, realPath } from '#core/foundation/disk/locate.ts'
import { clip, textIfAny } from '#core/foundation/disk/text.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { hiddenIn } from '#core/kernel/records/hidden-rows.ts'
import { isHeld, skillByUid } from '#core/kernel/skills/skills.ts'
import { allTools, ownDirOf, requireTool, type Tool } from '#core/kernel/tools/catalogue.ts'
import { rowsAfter } from './planned-layout.ts'

const LONGEST_DESCRIPTION = 200

/** One tool's command files that load a skill. */
export class SkillCommands {
  readonly #ctx: Context
  readonly #tool: string
  readonly #format: SkillCommand
  readonly folder: string
  readonly #home: string

  constructor(ctx: Context, tool: string, format: SkillCommand) {
    this.#ctx = ctx
    this.#tool = tool
    this.#format = format
    this.folder = realPath(format.folder(ctx))
    this.#home = realPath(ctx.paths.home)
  }

  #fileOf(name: string): string {
    return join(this.folder, `${name}.md`)
  }

  /** From `~`, so that the command still works after the home has moved. */
  #spelled(path: string): string {
    return (isInside(path, this.#home) ? `~/${relative(this.#home, path)}` : path).replaceAll('\\', '/')
  }

  /** True if a command of this name is free, and would do all that the skill does from the tool's own folder. */
  canStandFor(skill: SkillRow, name: string): boolean {
    const text = textIfAny(join(skill.path, ENTRY_FILE))
    const places = this.#spelled(skill.path) + this.#spelled(this.#ctx.paths.skills)
    return (
      text !== undefined &&
      !isHeld(skill) &&
      !findClient(this.#tool)?.skillRules?.bundledNames?.includes(name) &&
      (isFolder(this.folder) || !entryAt(this.folder)) &&
      !entryAt(this.#fileOf(name)) &&
      this.#format.canLoad(text, places)
    )
  }

  write(draft: Draft, name: string, skill: Pick<SkillRow, 'id' | 'path' | 'description'>): void {
    const text = this.#format.text(this.#spelled(skill.path), clip(skill.description, LONGEST_DESCRIPTION))
    draft.writeUnflushed(this.#fileOf(name), text, skill.id)
  }

  /** The folder that our command of this name loads. A file that somebody has edited is no longer ours. */
  #loadedBy(draft: Draft, name: string): string | undefined {
    const file = this.#fileOf(name)
    if (draft.isVacant(file) || entryAt(file)?.isFile() === false) return undefined
    return this.#format.folderIn(Buffer.from(draft.read(file) ?? []).toString())
  }

  /** Points our command at `skill`, or removes it if there is none. Returns whether there was such a command. */
  follow(draft: Draft, name: string, skill: SkillRow | undefined): boolean {
    const loaded = this.#loadedBy(draft, name)
    if (loaded === undefined) return false
    if (!skill) draft.write(this.#fileOf(name), null)
    else if (loaded !== this.#spelled(skill.path)) this.write(draft, name, skill)
    return true
  }
}

export function skillCommandsOf(ctx: Context, tool: string): SkillCommands | undefined {
  const format = findClient(tool)?.skillCommand
  return format && new SkillCommands(ctx, tool, format)
}

function toolsWithCommands(ctx: Context): { tool: Tool; dir: string; commands: SkillCommands }[] {
  const tools = allTools(ctx)
  return clientIds('skillCommand').flatMap((id) => {
    const tool = requireTool(tools, id)
    const [dir, commands] = [ownDirOf(tool, null), skillCommandsOf(ctx, id)]
    return dir && commands ? { tool, dir: realPath(dir), commands } : []
  })
}

const isUnlinked = ({ how }: HiddenRow): boolean => how === 'unlinked'

/** Keeps the commands in step with skills that the draft moves, merges, removes or lists again, or with `all` skills. */
export function followSkillCommands(draft: Draft, { all = false } = {}): void {
  const { ctx } = draft
  const skillChanges = Map.groupBy(
    draft.rows.filter(({ table }) => table === 'sm_skills'),
    ({ key }) => key.uid,
  )
  const skillAfter = (uid: string): SkillRow | undefined => {
    let skill = skillByUid(ctx, uid)
    for (const change of skillChanges.get(uid) ?? [])
      skill =
        change.kind === 'delete'
          ? undefined
          : ({ description: '', held_for: '[]', ...skill, ...change.values } as SkillRow)
    return skill && !isHeld(skill) ? skill : undefined
  }
  const names = new Set(
    draft.rows.flatMap(({ table, key }) =>
      table === 'sm_hidden' || table === 'sm_placements' ? key.name : [],
    ),
  )
  for (const { tool, dir, commands } of toolsWithCommands(ctx)) {
    const before = hiddenIn(ctx, tool.id).filter(isUnlinked)
    const after = rowsAfter(draft, 'sm_hidden', before).filter(
      (row) => row.tool === tool.id && isUnlinked(row),
    )
    const uids = new Map(after.map(({ name, skill_uid }) => [name, skill_uid]))
    const concerned = [...before, ...after].filter(
      ({ name, skill_uid }) => all || names.has(name) || skillChanges.has(skill_uid),
    )
    for (const name of new Set(concerned.map((row) => row.name))) {
      const uid = uids.get(name)
      commands.follow(draft, name, uid && draft.isVacant(join(dir, name)) ? skillAfter(uid) : undefined)
    }
  }
}

/** Removes every command of ours. Returns the places in the tools' folders that they stood for. */
export function withdrawSkillCommands(draft: Draft): { path: string; uid: string }[] {
  return toolsWithCommands(draft.ctx).flatMap(({ tool, dir, commands }) =>
    hiddenIn(draft.ctx, tool.id)
      .filter((row) => isUnlinked(row) && commands.follow(draft, row.name, undefined))
      .map(({ name, skill_uid }) => ({ path: join(dir, name), uid: skill_uid })),
  )
}

/** The skills that a tool loads only through a command file, when their name is typed. */
export function skillsBehindCommands(ctx: Context): { tool: string; uid: string }[] {
  return clientIds('skillCommand').flatMap((tool) => {
    const rows = hiddenIn(ctx, tool).filter(isUnlinked)
    const folder = rows.length > 0 && skillCommandsOf(ctx, tool)?.folder
    const files = new Set(folder && isFolder(folder) ? peekFolder(folder).map(({ name }) => name) : [])
    return rows.flatMap(({ name, skill_uid: uid }) => (files.has(`${name}.md`) ? { tool, uid } : []))
  })
}
