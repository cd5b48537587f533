import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { LightContext } from '../context.ts'
import { isInside, realPath } from '../disk/locate.ts'
import { parseList, type SkillRow, type TargetRow } from '../storage/rows.ts'
import { knownProjects, otherDirsOf, ownDirOf, runningTool } from '../tools/catalogue.ts'
import type { Fields } from '../usage/clients/json.ts'
import { claudeOverrides, claudeSettings } from './client-settings.ts'

export type Offerable = Pick<
  SkillRow,
  | 'uid'
  | 'id'
  | 'kind'
  | 'link_name'
  | 'project'
  | 'missing'
  | 'manual_only'
  | 'mutable'
  | 'entry_hash'
  | 'approved_hash'
>

/** One tool at work in one folder: what it already has, and what it must not be offered. */
export class Audience {
  readonly ctx: LightContext
  readonly tool: string | undefined
  /** The known projects that the folder lies in. */
  readonly projects: string[]
  /** The real folders that the tool reads skills from there. */
  readonly dirs: string[]
  /** Uids that the projects' presets hold, for any tool. */
  readonly projectSkills: Set<string>
  readonly claudeSettings: Fields[]
  readonly overrides: Fields
  readonly #off: Set<string>

  /** Without a `tool`, it is one that has nothing linked. */
  constructor(ctx: LightContext, tool: string | undefined, cwd: string | undefined) {
    const folder = cwd && realPath(cwd)
    const running = tool === undefined ? undefined : runningTool(ctx, tool)
    this.ctx = ctx
    this.tool = running?.id
    this.projects = folder ? knownProjects(ctx).filter((project) => isInside(folder, project)) : []
    const scopes = [null, ...this.projects]
    const dirs = running
      ? scopes.flatMap((project) => [ownDirOf(running, project) ?? [], otherDirsOf(running, project)].flat())
      : []
    this.dirs = [...new Set(dirs.map(realPath))]

    type Choices = Pick<TargetRow, 'tool' | 'switched_on' | 'switched_off' | 'applied'>
    const choices =
      "SELECT tool, switched_on, switched_off, iif(project = '', '[]', applied) AS applied FROM sm_targets WHERE project = ?"
    const targets = scopes.flatMap((project) => ctx.db.all<Choices>(choices, project ?? ''))
    this.projectSkills = new Set(targets.flatMap(({ applied }) => parseList(applied)))
    this.#off = new Set()
    // A project's choice comes later than the global one, and overrides it.
    for (const target of targets.filter((each) => each.tool === this.tool)) {
      for (const uid of parseList(target.switched_on)) this.#off.delete(uid)
      for (const uid of parseList(target.switched_off)) this.#off.add(uid)
    }
    this.claudeSettings = this.tool === 'claude-code' ? claudeSettings(ctx, this.projects) : []
    this.overrides = claudeOverrides(this.claudeSettings)
  }

  /** Why the skill must be kept from this agent, if it must. */
  objectionTo(skill: Offerable): 'missing' | 'vendor' | 'manual' | 'off' | 'elsewhere' | 'held' | undefined {
    if (skill.missing) return 'missing'
    // Their own tool lists these, and may have them switched off.
    if (skill.kind === 'plugin' || skill.kind === 'builtin') return 'vendor'
    const override = this.overrides[skill.link_name]
    if (skill.manual_only || override === 'user-invocable-only') return 'manual'
    if (this.#off.has(skill.uid) || override === 'off') return 'off'
    if (
      skill.project !== null &&
      !this.projects.includes(skill.project) &&
      !this.projectSkills.has(skill.uid)
    )
      return 'elsewhere'
    return !skill.mutable && skill.entry_hash !== skill.approved_hash ? 'held' : undefined
  }

  /** True if the tool has a skill of this name in one of its folders. */
  has({ link_name }: Offerable): boolean {
    return this.dirs.some((dir) => existsSync(join(dir, link_name, 'SKILL.md')))
  }
}
