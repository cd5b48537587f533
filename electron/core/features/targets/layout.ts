import { Refusal } from '#shared/errors.ts'
import type { LinkMode } from '#shared/model/targets.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow, type TargetRow } from '#core/foundation/db/rows.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import type { Script } from '#core/foundation/trees/scripts.ts'
import { SkillLookup } from '#core/kernel/skills/lookup.ts'
import { allTools, knownProjects, ownDirOf, type Tool } from '#core/kernel/tools/catalogue.ts'
import { toolFolders, type ToolFolder } from '#core/kernel/tools/folders.ts'
import type { Draft, Fill } from '../../kernel/journal/draft.ts'
import { showProject } from '../../kernel/records/project-rows.ts'

/** What one tool should hold, globally or in one project. Lists are of uids. */
export interface Target {
  tool: Tool
  project: string | null
  /** The real folder, which other targets may share. */
  dir: string
  mode: LinkMode
  presets: string[]
  on: string[]
  off: string[]
  applied: string[]
}

/** A skill that the plan copies into the library, as it will be there. */
export interface Arriving {
  scripts: () => Script[]
  /** For a tool that gets a copy. */
  copy: () => { treeHash: string; fill: Fill }
}

const keyOf = ({ tool, project }: Target) => ({ tool: tool.id, project: project ?? '' })

export const forgetTarget = (draft: Draft, target: Target): void => draft.delete('sm_targets', keyOf(target))

/** A target that holds nothing and has the default mode needs no row. */
export function saveTarget(draft: Draft, target: Target): void {
  const { tool, project, presets, on, off, applied } = target
  const mode = draft.canLinkIn(target.dir) ? target.mode : 'copy'
  const isEmpty = [presets, on, off, applied].every((list) => list.length === 0)
  if (isEmpty && mode === tool.defaultMode) return forgetTarget(draft, target)
  draft.put('sm_targets', {
    ...keyOf(target),
    mode,
    presets: JSON.stringify(presets),
    switched_on: JSON.stringify(on),
    switched_off: JSON.stringify(off),
    applied: JSON.stringify(applied),
  })
  if (project !== null) showProject(draft, project)
}

export const noChoices = (tool: Tool) => ({
  mode: tool.defaultMode,
  presets: [],
  on: [],
  off: [],
  applied: [],
})

/** The tools, their targets and the skills, read once. Planning edits the targets in here as it goes. */
export class Layout {
  readonly ctx: Context
  readonly tools: Tool[]
  readonly targets: Target[]
  readonly skills: SkillLookup
  /** By the folder that each will have. */
  arriving: ReadonlyMap<string, Arriving> = new Map()
  #folders: ToolFolder[] | undefined
  readonly #newProjects: string[]

  constructor(ctx: Context, newProjects: string[] = []) {
    this.#newProjects = newProjects
    this.ctx = ctx
    this.skills = new SkillLookup(ctx)
    this.tools = allTools(ctx)
    this.targets = ctx.db.all<TargetRow>('SELECT * FROM sm_targets ORDER BY project, tool').flatMap((row) => {
      const tool = this.tools.find(({ id }) => id === row.tool)
      const project = row.project || null
      const dir = tool && ownDirOf(tool, project)
      if (!tool || !dir) return []
      return {
        tool,
        project,
        dir: realPath(dir),
        mode: row.mode,
        presets: parseList(row.presets),
        on: parseList(row.switched_on),
        off: parseList(row.switched_off),
        applied: parseList(row.applied),
      }
    })
    for (const tool of this.tools) if (tool.former) this.#claimFormerFolder(tool)
  }

  /**
   * What we placed before the tool moved has no target of its own. It gets one that asks for nothing, so it shows as
   * outdated, and applying to the tool again takes it out of the old folder while it fills the new one.
   */
  #claimFormerFolder(tool: Tool): void {
    const dir = realPath(tool.globalDir ?? '')
    if (this.targets.some((target) => target.dir === dir)) return
    const placed = this.ctx.db.all<{ skill_uid: string }>(
      'SELECT DISTINCT skill_uid FROM sm_placements WHERE dir = ? AND trial IS NULL',
      dir,
    )
    if (placed.length > 0) this.target(tool, null).applied = placed.map(({ skill_uid }) => skill_uid)
  }

  /** The existing target, or an empty one that is now part of the layout. */
  target(tool: Tool, project: string | null): Target {
    const existing = this.targets.find((target) => target.tool === tool && target.project === project)
    if (existing) return existing
    const dir = ownDirOf(tool, project)
    if (!dir)
      throw new Refusal(project === null ? 'error.noGlobalDir' : 'error.noProjectDir', { tool: tool.name })
    const target = { tool, project, dir: realPath(dir), ...noChoices(tool) }
    this.targets.push(target)
    tool.installed = true
    this.#folders = undefined
    return target
  }

  get folders(): ToolFolder[] {
    if (this.#folders) return this.#folders
    const projects = new Set([
      ...knownProjects(this.ctx),
      ...this.#newProjects,
      ...this.targets.flatMap(({ project }) => project ?? []),
    ])
    return (this.#folders = toolFolders(this.ctx, this.tools, [...projects]))
  }

  folderAt(dir: string): ToolFolder | undefined {
    return this.folders.find((folder) => folder.dir === dir)
  }

  /** The targets of the folders that count as part of this one's tool, such as Codex's second folder. */
  partsOf({ tool, project }: Target): Target[] {
    return this.targets.filter((each) => each.tool.partOf === tool.id && each.project === project)
  }

  /** The parts in another folder than the target's. What is applied to the tool replaces what they hold. */
  secondFoldersOf(target: Target): Target[] {
    return this.partsOf(target).filter(({ dir }) => dir !== target.dir)
  }

  /** The targets that want this skill in this folder. */
  targetsWanting(dir: string, uid: string): Target[] {
    return this.targets.filter((target) => target.dir === dir && target.applied.includes(uid))
  }

  skillsOf(uids: Iterable<string>): SkillRow[] {
    return [...uids].flatMap((uid) => this.skills.get(uid) ?? [])
  }
}
