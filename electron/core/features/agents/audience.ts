import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Switches } from '#core/foundation/clients/common/listing.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import type { LightContext } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow, type TargetRow } from '#core/foundation/db/rows.ts'
import { realPath, stampOf, targetAt } from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { wasHiddenByTidy } from '#core/kernel/records/hidden-rows.ts'
import { otherDirsOf, ownDirOf, runningTool } from '#core/kernel/tools/catalogue.ts'
import {
  candidateFolder,
  isCandidateUnedited,
  trialsIn,
  type TrialHere,
} from '#core/services/candidates/running.ts'
import { addedDirsOf, switchesOf } from '#core/kernel/tools/client-settings.ts'
import { isForProjects } from '#core/kernel/skills/scope.ts'
import { pinnedCopies, type PinnedCopy } from '#core/kernel/tools/pinned-copies.ts'
import { projectsAround } from '#core/kernel/tools/worktrees.ts'

/** Whether SKILL.md is, right now, as a person last accepted it. A hook cannot count on a recent scan. */
function isAsApproved(skill: SkillRow): boolean {
  const file = join(skill.path, skill.entry_file)
  const stats = targetAt(file)
  if (!stats || stampOf(stats) === skill.entry_stamp)
    return stats !== undefined && skill.entry_hash === skill.approved_hash
  const bytes = bytesIfAny(file)
  if (!bytes) return false
  // Loading it takes a hook several milliseconds, and it is seldom needed.
  return process.getBuiltinModule('node:crypto').hash('sha256', bytes) === skill.approved_hash
}

/** One tool at work in one folder: what it already has, and what it must not be offered. */
export class Audience {
  readonly ctx: LightContext
  readonly tool: string | undefined
  /** The real folder that it works in. */
  readonly folder: string | undefined
  /** The known projects that the folder lies in. */
  readonly projects: string[]
  /** The real folders that the tool reads skills from there. */
  readonly dirs: string[]
  /** Uids that the projects' presets hold, for any tool. */
  readonly projectSkills: Set<string>
  /** The folders whose settings the tool applies there. */
  readonly settingsFolders: string[]
  /** By id, the copies that its locked projects hold. */
  readonly pinned: Map<string, PinnedCopy>
  readonly #trials: TrialHere[]
  readonly #isForHere: (skill: SkillRow) => boolean
  readonly #off: Set<string>
  readonly #switches: Switches

  /** Without a `tool`, it is one that has nothing linked. */
  constructor(ctx: LightContext, tool: string | undefined, cwd: string | undefined) {
    const folder = cwd && realPath(cwd)
    const running = tool === undefined ? undefined : runningTool(ctx, tool)
    this.ctx = ctx
    this.folder = folder
    this.tool = running?.id
    this.projects = folder ? projectsAround(ctx, folder) : []
    this.#isForHere = isForProjects(ctx, this.projects)
    const scopes = [null, ...this.projects]
    const dirs = running
      ? scopes.flatMap((project) =>
          [
            ownDirOf(running, project) ?? [],
            otherDirsOf(running, project),
            addedDirsOf(ctx, running.id, project),
          ].flat(),
        )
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
    this.settingsFolders = [...new Set([...this.projects, ...(folder ? [folder] : [])])]
    this.#switches = switchesOf(ctx, this.tool, this.settingsFolders)
    this.#trials = trialsIn(ctx, this.projects)
    this.pinned = pinnedCopies(ctx, this.projects, this.dirs)
  }

  /** True if tidying has taken the skill out of the tool's list, so that it must be offered on demand. */
  #isTidiedAway(skill: SkillRow): boolean {
    const how = this.#switches(skill)
    return how !== undefined && wasHiddenByTidy(this.ctx, this.tool ?? '', skill.link_name, how)
  }

  /** The pinned copy, if it is in one of this tool's folders. */
  #ownCopy({ id }: SkillRow): string | undefined {
    const copy = this.pinned.get(id)?.path
    return copy && this.dirs.includes(dirname(copy)) ? copy : undefined
  }

  /** What the user has chosen for the skill in the tool's own settings. */
  ownSwitch(skill: SkillRow): ReturnType<Switches> {
    // A trial switches the skill off there only to make way for the candidate.
    const isOurs =
      this.#trials.some(({ aliased, name }) => aliased && name === skill.link_name) &&
      findClient(this.tool)?.trial?.by === 'alias'
    return isOurs || this.#isTidiedAway(skill) ? undefined : this.#switches(skill)
  }

  /** The skill as this agent gets it: the project's pinned copy, or the candidate, where one is on trial and nobody has edited it. */
  versionOf<Skill extends Pick<SkillRow, 'id' | 'path' | 'description'>>(skill: Skill): Skill {
    const copy = this.pinned.get(skill.id)
    if (copy) return { ...skill, path: copy.path, description: copy.description ?? skill.description }
    const trial = this.#trials.find((each) => each.skill === skill.id)
    if (!trial || !isCandidateUnedited(this.ctx.paths, trial)) return skill
    return { ...skill, path: candidateFolder(this.ctx.paths, trial), description: trial.description }
  }

  /** Why the skill must be kept from this agent, if it must. `isLoaded`: the tool has loaded it already. */
  objectionTo(
    skill: SkillRow,
    { isLoaded = false } = {},
  ): 'missing' | 'vendor' | 'manual' | 'off' | 'elsewhere' | 'held' | undefined {
    if (skill.missing) return 'missing'
    // Their own tool lists these, and may have them switched off.
    const isVendors = skill.kind === 'plugin' || skill.kind === 'builtin'
    if (isVendors && !isLoaded) return 'vendor'
    const own = this.ownSwitch(skill)
    const isManual = this.pinned.get(skill.id)?.manualOnly ?? skill.manual_only
    if (!isLoaded && (isManual || own === 'manual')) return 'manual'
    // A skill that is off globally may still be locked in a project.
    if ((this.#off.has(skill.uid) && !this.#ownCopy(skill)) || own === 'off') return 'off'
    if (!this.#isForHere(skill) && !this.projectSkills.has(skill.uid)) return 'elsewhere'
    const isEdited = !skill.mutable && !isVendors && !this.pinned.has(skill.id) && !isAsApproved(skill)
    return skill.held_for !== '[]' || isEdited ? 'held' : undefined
  }

  /** True if the tool lists a skill of this name from one of its folders. */
  has(skill: SkillRow): boolean {
    // A pinned copy keeps the name that the skill had when it was locked.
    const copy = this.#ownCopy(skill)
    const places = copy ? [copy] : this.dirs.map((dir) => join(dir, skill.link_name))
    return places.some((place) => existsSync(join(place, 'SKILL.md'))) && !this.#isTidiedAway(skill)
  }
}
