import type { MessageCode } from '#shared/messages.ts'
import type { LightContext } from '#core/foundation/context/context.ts'
import type { Fields } from '#core/foundation/transcripts/json.ts'
import type { Vendor } from '#core/foundation/vendors/vendor-names.ts'
import type { OutputFormat } from './headless-reading.ts'
import type { Levers, Listing, Plugin, SkillCommand, Switches } from './listing.ts'
import type { ModelProgram } from './model-program.ts'
import type { LockRule, Pointer } from './pointer.ts'
import type { Recipe } from './recipe.ts'
import type { TranscriptFormat } from './transcripts.ts'
import type { Connector, Entry } from './wiring.ts'

/** Enough to find a client's folders. */
export type Place = Pick<LightContext, 'env' | 'paths'>

type Lazy<Part> = () => Promise<Part>

/**
 * Everything that we know of one agent program, beyond the skill folders in its row of `resources/tools.json`. Every
 * capability is optional. Its hooks are in `all-hooks.ts`. Many hook calls load every description, so it imports no
 * library: large parts are `Lazy`, and parsers are passed in.
 */
export interface Client {
  /** As in `resources/tools.json`. Libraries store it, so it never changes. */
  id: string
  /** Variables that it sets in the shells that it starts. The first `conversation` that is set names the conversation. */
  shellVariables?: { conversation?: string[]; other?: string[] }
  /** What it says of an MCP call in the request's `_meta`. */
  mcpCall?: (meta: Fields) => { conversation?: string; turn?: string; id?: string }
  /** Files that hold its login, which no command in a test may read. */
  loginFiles?: (place: Place) => string[]

  /** The folder of the skills that come with it. They are shown, and never touched. */
  builtInSkills?: (place: Place) => string
  /** The skill folders that its settings add, as they are written there. Later `projects` override earlier ones. */
  addedFolders?: (place: Place, projects: string[], read: SettingsReader) => readonly unknown[]
  plugins?: {
    installed: (place: Place, read: SettingsReader) => Plugin[]
    /** The keys of those that its settings switch on. Later `projects` override earlier ones. */
    enabled: (place: Place, projects: string[], read: SettingsReader) => Set<string>
  }
  marketplace?: Marketplace
  skillRules?: SkillRules
  risks?: Risks
  /** What its own settings say of each skill. Later `projects` override earlier ones. */
  switches?: (place: Place, projects: string[], read: SettingsReader) => Switches
  levers?: Levers
  pointer?: Pointer
  lockRule?: LockRule
  skillCommand?: SkillCommand
  listing?: Listing
  readPermission?: ReadPermission
  /** How a candidate in a project can stand in for a global skill. Without this, a trial leaves the client out there. */
  trial?: { by: 'name' } | AliasTrial

  /** It holds back a command whose options an MCP reply has quoted, be that reply a card or a skill. */
  distrustsMcp?: boolean
  /** An editor reads its folders too, and is neither connected nor measured. */
  isAlsoInEditor?: true
  connection?: Lazy<Connector>
  transcripts?: Transcripts
  /** How to read what it prints when it runs without a terminal. */
  output?: Lazy<OutputFormat>
  /** How tests run it. Needs `output`. */
  tests?: Tests
  /** How it serves as a plain model, named `prefix` or `prefix:MODEL`. Needs `output`. */
  model?: { prefix: string; vendor: Vendor; load: Lazy<ModelProgram> }
}

/** Reads a client's own files. One that is absent reads as empty. */
export interface SettingsReader {
  text: (file: string) => string
  json: (file: string) => Fields
  parseToml: (text: string) => Fields
}

/** The file in which a repository lists its plugins. */
export interface Marketplace {
  file: string
  /** `data` is that file, parsed. */
  plugins: (data: unknown) => ListedPlugin[]
  /** A plugin's own manifest, below its folder. */
  pluginFile: string
  /** The folders of skills that it names, from the plugin's folder. */
  skillFolders: (data: unknown) => string[]
}

export interface ListedPlugin {
  name: string
  description: string
  /** The repository or `npm:` package that has it, if not the marketplace's own. `null` if it is neither. */
  repository?: { url: string; ref: string | undefined } | null
  folder: string
  /** The folders that hold its skills, as the list gives them. They may lead anywhere. */
  folders: string[]
}

/** What the check for risks must know of it. Paths have forward slashes. */
export interface Risks {
  /** How the path of the file with its login begins, below the home folder. */
  loginPath?: string
  /** The name of its login in the system's keychain. */
  keychainItem?: string
  /** How the address of its own installer begins. */
  installer?: string
  /** The ends of the paths of files that it takes commands from. */
  commandFiles?: string[]
  /** Lines of SKILL.md that it runs without the model deciding to. Only a line with one of the `cues` is tested. */
  runsByItself?: {
    cues: string[]
    test: (line: { text: string; before: string; inFrontMatter: boolean }) => boolean
  }
}

/** What it asks of a skill beyond the specification. */
interface SkillRules {
  /** It silently skips a skill in a folder of this name. */
  reservedNames?: string[]
  /** A skill of this name replaces one of its own. */
  bundledNames?: string[]
  /** It puts the skill's arguments in place of `$0`, `$1` and so on, anywhere in the body of SKILL.md. */
  replacesArguments?: true
  /** It cuts a description after this many characters. */
  descriptionLimit?: number
  /** It skips a skill whose name in the front matter does not match. */
  namePattern?: RegExp
  /** It skips a skill whose description has more characters than this. */
  longestDescription?: number
  /** A file in the skill's folder that keeps the skill from the model, where front matter does not. */
  manualOnly?: { file: string; setting: string; pattern: RegExp }
  /** It skips a skill whose SKILL.md is a link. */
  skipsLinkedEntry?: true
  /** It skips a skill with one of these findings. */
  skipsWith?: MessageCode[]
  /** It keeps a skill from the model if the front matter has `disable-model-invocation`. */
  obeysManualFlag?: true
  /** Which of a project's skill and a global one it loads if they share a name. Without this, one of each. */
  namesakes?: 'global wins' | 'project wins' | 'all listed'
  /** It reads namesakes all at once and keeps the last, so the other one sometimes wins. */
  namesakesRace?: true
  /** Its list and its switches know a skill by the name in the front matter, whatever the folder is called. */
  goesByName?: true
  /** A skill in one of the `addedFolders` wins over a namesake in its own. */
  addedFoldersWin?: true
}

/** For a client that asks before it reads the files of a linked skill. */
export interface ReadPermission {
  file: (place: Place) => string
  /** Where that JSON file lists what is allowed. */
  list: string[]
  ruleFor: (place: Place, folder: string) => string
  /** The rules that cover the library and every link to it. */
  rules: (place: Place) => string[]
}

/**
 * A global skill wins over a project's, so the candidate gets another name and the project's private settings switch the
 * skill off. A trial records one such file for each project, so only one client can be of this kind.
 */
export interface AliasTrial {
  by: 'alias'
  settingsFile: (project: string) => string
  switchOff: (name: string) => Entry
}

interface Transcripts {
  folders: (place: Place) => string[]
  /** Each of the `folders` is a SQLite file, which the format's `database` reads. */
  areInDatabase?: true
  /** Set if transcripts lie only at or in `<folder>/<project>/<subfolder>`, beside other things. */
  subfolder?: string
  /** After how many days it deletes a transcript, if it does. */
  keepsDays?: number
  /** It does not always write them, so no recorded use proves nothing until one has been read. */
  areOptional?: true
  /** They do not say how a command ended. */
  lacksResults?: true
  /** A file in which it remembers when each skill was last used. */
  lastUsesFile?: (place: Place) => string
  load: Lazy<TranscriptFormat>
}

interface Tests {
  /** Whose models it runs. */
  vendors: [Vendor, ...Vendor[]]
  /** The folders of a project that it takes settings from. The skill goes below the first. */
  projectFolders: [string, ...string[]]
  /** Prices an estimate, because its default model is not known until it runs. */
  typicalModel?: string
  /** It can be told to use a model by the name that its output gives. */
  takesReportedModel?: true
  /** Nothing can keep its commands from reading the user's files, so a person must agree to each case first. */
  readsAnyFile?: boolean
  load: Lazy<Recipe>
}
