import type { Message } from '../messages.ts'

export const LINK_MODES = ['link', 'copy'] as const
export type LinkMode = (typeof LINK_MODES)[number]

export interface Preset {
  name: string
  /** Set for a live Top N; `listed` then holds extras. */
  top: number | null
  /** A Top N that is applied again by itself when the ranking moves. */
  follow: boolean
  listed: string[]
  /** What applying it now would link, and why. */
  members: { id: string; why: 'listed' | 'top' | 'pinned' | 'manual' | 'typed' | 'sibling' }[]
  listingTokens: number
  appliedTo: { tool: string; project: string | null }[]
}

export interface ToolInfo {
  id: string
  name: string
  installed: boolean
  custom: boolean
  globalDir: string | null
  projectDir: string | null
  defaultMode: LinkMode
}

/** With what we can do for a tool besides linking skills into it. */
export interface ListedTool extends ToolInfo {
  connectable: boolean
  runsTests: boolean
  /** It asks before it reads the files of a linked skill. */
  needsReadPermission: boolean
  /** Whether that is still to be given, if `withPermissions` was asked for. */
  lacksReadPermission?: boolean
  /** The model name under which it serves as a plain model. */
  modelName: string | null
}

export interface ProjectInfo {
  path: string
  name: string
  missing: boolean
}

export interface TargetEntry {
  name: string
  path: string
  skill: string | null
  /**
   * - `linked`, `copied`: ours and in order.
   * - `stale`: our copy, behind the library. `edited`: our copy, changed where it lies.
   * - `broken`: our link, no longer leading to the skill. `absent`: ours, and deleted by someone.
   * - `in-place`: a registered skill that really lives here. `unmanaged`: not ours.
   * - `trial`: our link to a candidate that is on trial.
   * - `pinned`: our copy of the version that the project is locked to. `pinned-behind`: the library has moved on from it.
   */
  state:
    | 'linked'
    | 'copied'
    | 'stale'
    | 'edited'
    | 'broken'
    | 'absent'
    | 'in-place'
    | 'unmanaged'
    | 'trial'
    | 'pinned'
    | 'pinned-behind'
}

/**
 * What the model gets of a skill that lies in one of a tool's folders.
 * - `described`: name and description. `name-only`: the name, as the tool's settings ask.
 * - `crowded`: the name, but not the whole description, for lack of room. `dropped`: nothing, for lack of room.
 * - `typed-only`: nothing until a person types its name. `off`: switched off in the tool's own settings.
 * - `unloadable`: the tool skips it.
 */
export type ListState =
  | 'described'
  | 'name-only'
  | 'crowded'
  | 'dropped'
  | 'typed-only'
  | 'off'
  | 'unloadable'

/** What a tool tells its model of skills, from all its folders and plugins. */
export interface ToolList {
  /** Ids, without the skills that come with the tool. */
  skills: Record<ListState, string[]>
  /** The whole list as we work it out, and the part of that for the tool's own skills and for commands. */
  characters: number
  bundled: number
  /** The tool is known to list every skill in full, however many there are. */
  hasNoLimit: boolean
  /** What it skips in the folders of this target, global or of the project. */
  unloadable: { path: string; fault: Message }[]
  /** The last list that the model really got, in any project. Only a global target has it. */
  measured: { at: number; skills: number; described: number; characters: number } | null
}

export interface TargetStatus {
  tool: string
  toolName: string
  project: string | null
  dir: string
  mode: LinkMode
  presets: string[]
  on: string[]
  off: string[]
  /** Its presets now resolve to other skills than were applied. */
  outdated: boolean
  entries: TargetEntry[]
  /** The project's worktrees that do not have all of its links. */
  worktreesLacking: { path: string; skills: string[] }[]
  /** Names of the other installed tools that read this folder. */
  alsoReadBy: string[]
  /** Skills that reach the tool through other folders. */
  alsoSees: { dir: string; skills: string[]; inPackage?: true }[]
  /** The presets of a shared folder, such as `agents`, that this tool reads as its own. */
  sharedPresets: string[]
  list: ToolList
  /** Everything the tool lists, against its budget where that is known. */
  cost: { skills: number; tokens: number; characters: number; budgetCharacters: number | null }
}

/** How one skill stands in one target. */
export interface SkillTarget extends Pick<TargetStatus, 'tool' | 'toolName' | 'project'> {
  /** Its entry in the target's own folder. */
  entry: TargetEntry['state'] | null
  /** Another folder through which it reaches the tool. */
  through: string | null
  /** The tool meets it, in whatever state. */
  hasIt: boolean
  limit: Extract<ListState, 'off' | 'unloadable' | 'typed-only'> | null
  /** A person has switched it on or off here. */
  isSwitched: boolean
}

export interface Check {
  check: string
  /** `unknown`: it could not be checked, which is not the same as a problem. */
  severity: 'ok' | 'warning' | 'error' | 'unknown'
  said: Message
  fixable: boolean
}
