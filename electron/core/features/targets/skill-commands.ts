// A small command file keeps `/name` working for a skill that tidying took out of a folder that other tools read.
// It lasts as long as the skill is on record as unlinked from that tool, or makes way for a pin (`make-way.ts`).
import { join, relative } from 'node:path'
import type { SkillCommand } from '#core/foundation/clients/common/listing.ts'
import { clientIds, findClient } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { HiddenRow, SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { entryAt, isFolder, isInside, peekFolder, realPath } from '#core/foundation/disk/locate.ts'
import { clip, textIfAny } from '#core/foundation/disk/text.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { hiddenIn } from '#core/kernel/records/hidden-rows.ts'
import { isHeld } from '#core/kernel/skills/skills.ts'
import { allTools, ownDirOf, type Tool } from '#core/kernel/tools/catalogue.ts'
import { requireTool } from '#core/kernel/tools/as-typed.ts'

const LONGEST_DESCRIPTION = 200
const SIGNATURE = '\n<!-- Written by Skills Manager'

/** The hash shows any later edit, also one of the description or the path. */
const signed = (text: string): string => `${text}${SIGNATURE} ${hashOf(text).slice(0, 8)} -->\n`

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

  /** True if a command would do all that a skill with this text does from the tool's own folder. */
  canLoad(skill: SkillRow, text: string): boolean {
    return this.#format.canLoad(text, this.#spelled(skill.path) + this.#spelled(this.#ctx.paths.skills))
  }

  isFree(name: string): boolean {
    return (
      !findClient(this.#tool)?.skillRules?.bundledNames?.includes(name) &&
      (isFolder(this.folder) || !entryAt(this.folder)) &&
      !entryAt(this.#fileOf(name))
    )
  }

  canStandFor(skill: SkillRow, name: string): boolean {
    const text = textIfAny(join(skill.path, ENTRY_FILE))
    return text !== undefined && !isHeld(skill) && this.isFree(name) && this.canLoad(skill, text)
  }

  write(draft: Draft, name: string, skill: Pick<SkillRow, 'id' | 'path' | 'description'>): void {
    const text = this.#format.text(this.#spelled(skill.path), clip(skill.description, LONGEST_DESCRIPTION))
    draft.writeUnflushed(this.#fileOf(name), signed(text), skill.id)
  }

  passOn(draft: Draft, name: string, alias: string): void {
    draft.write(this.#fileOf(name), signed(this.#format.passingText(alias)))
  }

  #read(draft: Draft, name: string): string {
    const file = this.#fileOf(name)
    if (draft.isVacant(file) || entryAt(file)?.isFile() === false) return ''
    return Buffer.from(draft.read(file) ?? []).toString()
  }

  /** A file that somebody has edited is no longer ours. */
  isOurs(draft: Draft, name: string): boolean {
    const text = this.#read(draft, name)
    return text === signed(text.slice(0, text.lastIndexOf(SIGNATURE)))
  }

  /** True if our command is there, or can be. */
  hasRoom(draft: Draft, name: string): boolean {
    if (entryAt(this.folder) && !isFolder(this.folder)) return false
    return draft.isVacant(this.#fileOf(name)) || this.isOurs(draft, name)
  }

  /** Says so, and returns true, if the user has edited our command and it will not lead to `skill`. */
  mentionIfEdited(draft: Draft, name: string, skill?: SkillRow): boolean {
    const text = this.#read(draft, name)
    const stillLeads = skill && !isHeld(skill) && text.includes(`${this.#spelled(skill.path)}/`)
    if (!text.includes(SIGNATURE) || stillLeads) return false
    draft.notice('notice.editedCommandKept', { path: this.#fileOf(name) })
    return true
  }

  /**
   * Points our command at `skill`, or removes it if there is none. `description` is given if the skill gets a new text.
   * Returns whether it had to be pointed anew.
   */
  follow(draft: Draft, name: string, skill: SkillRow | undefined, description?: string): boolean {
    if (!skill || isHeld(skill)) {
      draft.write(this.#fileOf(name), skill ? signed(this.#format.heldText) : null, skill?.id)
      return false
    }
    const isAstray = this.#format.folderIn(this.#read(draft, name)) !== this.#spelled(skill.path)
    if (isAstray || description !== undefined)
      this.write(draft, name, { ...skill, description: description ?? skill.description })
    return isAstray
  }
}

export function skillCommandsOf(ctx: Context, tool: string): SkillCommands | undefined {
  const format = findClient(tool)?.skillCommand
  return format && new SkillCommands(ctx, tool, format)
}

export function toolsWithCommands(ctx: Context): { tool: Tool; dir: string; commands: SkillCommands }[] {
  const tools = allTools(ctx)
  return clientIds('skillCommand').flatMap((id) => {
    const tool = requireTool(tools, id)
    const [dir, commands] = [ownDirOf(tool, null), skillCommandsOf(ctx, id)]
    return dir && commands ? { tool, dir: realPath(dir), commands } : []
  })
}

export const isUnlinked = ({ how }: HiddenRow): boolean => how === 'unlinked'

/** How to hide the skill again later. One that has a command must keep `/name`, even if it comes to need its link. */
export const wayToReturn = (draft: Draft, row: HiddenRow): HiddenRow['how'] =>
  isUnlinked(row) && skillCommandsOf(draft.ctx, row.tool)?.isOurs(draft, row.name) ? 'manual' : row.how

/** Removes every command of ours. Returns the places in the tools' folders that they, and the edited ones, stood for. */
export function withdrawSkillCommands(draft: Draft): { path: string; uid: string }[] {
  return toolsWithCommands(draft.ctx).flatMap(({ tool, dir, commands }) =>
    hiddenIn(draft.ctx, tool.id)
      .filter(isUnlinked)
      .flatMap(({ name, skill_uid: uid }) => {
        if (commands.isOurs(draft, name)) commands.follow(draft, name, undefined)
        else if (!commands.mentionIfEdited(draft, name)) return []
        return { path: join(dir, name), uid }
      }),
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
