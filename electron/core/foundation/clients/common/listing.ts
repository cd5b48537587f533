import { join } from 'node:path'
import type { MessageCode } from '#shared/messages.ts'
import { isInside } from '#core/foundation/disk/locate.ts'
import type { Fields } from '#core/foundation/transcripts/json.ts'
import type { Place, SettingsReader } from './client.ts'

export interface Plugin {
  /** What the client's settings call it, such as `kit@market`. */
  key: string
  name: string
  root: string
  /** Skill folders, or folders of them. */
  skillPaths: string[]
  project: string | null
}

export const pluginName = (key: string): string => key.replace(/@[^@]*$/, '')

/** The paths that a plugin's manifest gives as `skills` or `commands`, except those that leave the plugin. */
export const declaredPaths = (root: string, skills: unknown): string[] =>
  [skills]
    .flat()
    .flatMap((path) => (typeof path === 'string' ? join(root, path, '.').replace(/[/\\]$/, '') : []))
    .filter((path) => isInside(path, root))

/** What a client's settings may know a skill by. */
export interface NamedSkill {
  link_name: string
  name: string
  /** Its folder among the client's, if it lies in one. */
  at?: string
  plugin?: string | null
}

/** `manual`: only a person may call the skill. `undefined`: the settings do not mention it. */
export type Switches = (skill: NamedSkill) => 'on' | 'off' | 'manual' | 'name-only' | undefined

/**
 * A `property` with the value `undefined` is removed, and one with an empty `path` is the file's whole text.
 * An `item` belongs to the list at `path`.
 */
export interface SettingEdit {
  file: string
  kind: 'property' | 'item'
  path: string[]
  value: unknown
  removesItem?: true
}

export type Lever = 'listed' | 'typed-only' | 'off'

/** How its own settings change its list. `project` is `null` for everywhere. */
export interface Levers {
  /** It can leave a skill out of the list and still load it when a person types its name. */
  hasTypedOnly?: true
  /** Gives the edits for one skill: none if no setting can do this. */
  skill: (
    place: Place,
    project: string | null,
    read: SettingsReader,
  ) => (skill: NamedSkill, to: Lever) => SettingEdit[]
  /** For a tool that prefers global skills. An alias is off where the skill `isLocked`, and elsewhere switched as the skill is. */
  alias?: (
    place: Place,
    project: string | null,
    read: SettingsReader,
  ) => { file: string; editsFor: (name: string, alias: string, isLocked: boolean) => SettingEdit[] }
  plugin?: (place: Place, project: string | null, key: string, on: boolean) => SettingEdit[]
  /** Makes room for a list of this many characters, with descriptions. */
  room?: (place: Place, characters: number, read: SettingsReader, window: number | undefined) => SettingEdit[]
}

/** A command file that loads a skill from any folder when a person types its name. The model's list leaves it out. */
export interface SkillCommand {
  folder: (place: Place) => string
  /** The client has a command of this name. A folder or a command file can take the name, but front matter cannot. */
  isBuiltIn: (name: string) => boolean
  /** False for a skill that would work differently when loaded this way. */
  canLoad: (skillText: string, folder: string) => boolean
  text: (folder: string, description: string) => string
  /** Has the model call the skill by another name, for one that `text` cannot load. */
  passingText: (alias: string) => string
  /** Loads nothing, and says that the skill waits in Review. */
  heldText: string
  /** The folder that was given to `text`. */
  folderIn: (text: string) => string | undefined
}

/** The rules of a client's list under the user's settings. Sizes are in characters. */
export interface ListRules {
  /** For the whole list. `Infinity` if it has no limit. */
  room: number
  /** What the skills take that are part of the program. */
  bundled: number
  describes: boolean
}

export interface SentList {
  skills: number
  described: number
  characters: number
  /** The model's context window, if the list gives it away. */
  window?: number
}

/** A command file, or a folder of them. A plugin's manifest may name and describe a command, which then needs no file. */
export interface CommandSource {
  path?: string | undefined
  plugin: string | null
  name?: string
  description?: string | undefined
}

/** The list of skills that it shows the model. */
export interface Listing {
  rules: (place: Place, projects: string[], read: SettingsReader, window: number | undefined) => ListRules
  /** One entry. `folder` is relative to the folder of skills. `description` is empty to list the name alone. */
  line: (skill: NamedSkill & { folder: string }, description: string) => string
  /** About what an entry with a description takes, besides the name and the description. */
  overhead: number
  /**
   * What it does when the list is too long. It keeps every name, and the descriptions of the most used skills. Or it
   * shortens all descriptions, and then drops the skills that come last in the alphabet. Or it describes
   * skills in order until the room is used up, and adds the names of all the others.
   */
  whenFull: 'keeps names' | 'drops the tail' | 'names the tail'
  /** A front matter field that it adds to the description. */
  alsoShows?: string
  /** It also lists the skills that lie inside a skill's folder. */
  listsInnerSkills?: true
  /** Where it finds the commands that it lists among the skills. */
  commands?: (place: Place, projects: string[], read: SettingsReader) => CommandSource[]
  /** How a transcript holds the list that the model got. `needle` is in that line. */
  inTranscript?: {
    needle: string
    read: (record: Fields) => SentList | undefined
    /** Each name with its description, which is empty for a name alone. */
    entries: (record: Fields) => [string, string][]
  }
  /** Where the room depends on the model: its context window as a hook is told it, and the key that we keep it under. */
  contextWindow?: { key: string; smallest: number; in: (payload: Fields) => unknown }
}

/** Front matter that cannot be read, or has no description. */
export const NO_DESCRIPTION: MessageCode[] = [
  'finding.noFrontMatter',
  'finding.noDescription',
  'finding.notClosed',
  'finding.notOnFirstLine',
]
