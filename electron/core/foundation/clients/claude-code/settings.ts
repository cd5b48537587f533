import { join, relative } from 'node:path'
import { isInside, realPath } from '#core/foundation/disk/locate.ts'
import { fields, list, text, type Fields } from '#core/foundation/transcripts/json.ts'
import type { Client, Place, ReadPermission, SettingsReader } from '../common/client.ts'
import {
  declaredPaths,
  pluginName,
  type CommandSource,
  type Levers,
  type Listing,
  type Plugin,
  type SettingEdit,
} from '../common/listing.ts'
import { claudeFolder, settingsFile } from './folders.ts'

export const DESCRIPTION_LIMIT = 1536
const SMALLEST_WINDOW = 200_000
const DEFAULT_WINDOW = 1_000_000
const DEFAULT_SHARE = 0.01
/** What each skill that is part of the program takes of the list, in 2.1.358. */
export const BUNDLED = {
  dataviz: 1448,
  'update-config': 708,
  'keybindings-help': 249,
  'code-review': 1076,
  simplify: 189,
  'fewer-permission-prompts': 192,
  loop: 345,
  'claude-api': 1193,
  'workflow-authoring': 253,
  run: 369,
  'plugin-authoring': 276,
  init: 68,
  'security-review': 91,
}
const OVERRIDES = { listed: 'on', 'typed-only': 'user-invocable-only', off: 'off' }

const projectSettingsFile = (project: string): string => join(project, '.claude', 'settings.json')

export const localSettingsFile = (project: string): string => join(project, '.claude', 'settings.local.json')

/** Later ones override earlier ones. */
const allSettings = (place: Place, projects: string[], read: SettingsReader): Fields[] =>
  [
    settingsFile(place),
    ...projects.flatMap((each) => [projectSettingsFile(each), localSettingsFile(each)]),
  ].map(read.json)

const merged = (settings: Fields[], key: string): Map<string, unknown> =>
  new Map(settings.flatMap((each) => Object.entries(fields(each[key]))))

const lastOf = (settings: Fields[], key: string): unknown =>
  settings.map((each) => each[key]).findLast((value) => value !== undefined)

export const plugins: NonNullable<Client['plugins']> = {
  installed(place, read) {
    const installed = read.json(join(claudeFolder(place), 'plugins', 'installed_plugins.json')).plugins
    return Object.entries(fields(installed)).flatMap(([key, installs]) =>
      list(installs)
        .map(fields)
        .flatMap(({ installPath: root, projectPath }) => {
          if (typeof root !== 'string') return []
          const { skills } = read.json(join(root, '.claude-plugin', 'plugin.json'))
          // Declared paths add to the usual one.
          const skillPaths = [join(root, 'skills'), ...declaredPaths(root, skills)]
          return { key, name: pluginName(key), root, skillPaths, project: text(projectPath) ?? null }
        }),
    )
  },
  enabled(place, projects, read) {
    const chosen = merged(allSettings(place, projects, read), 'enabledPlugins')
    return new Set(chosen.keys().filter((key) => chosen.get(key)))
  },
}

export const switches: Client['switches'] = (place, projects, read) => {
  const overrides = merged(allSettings(place, projects, read), 'skillOverrides')
  return ({ link_name, plugin }) => {
    const value = plugin ? undefined : overrides.get(link_name)
    if (value === undefined || value === 'off' || value === 'name-only') return value
    return value === 'user-invocable-only' ? 'manual' : 'on'
  }
}

const envOf = (place: Place, settings: Fields[], name: string): unknown =>
  merged(settings, 'env').get(name) ?? place.env[name]

/** The characters of the list, if it could have the whole context window. */
function wholeWindow(place: Place, settings: Fields[], window: number | undefined): number {
  const model = text(envOf(place, settings, 'ANTHROPIC_MODEL') ?? lastOf(settings, 'model')) ?? ''
  const isSmall = /haiku|claude-3|-4(-[015])?(-\d{8})?$/.test(model)
  const tokens = window ?? (isSmall ? SMALLEST_WINDOW : DEFAULT_WINDOW)
  return tokens * (tokens > SMALLEST_WINDOW ? 3 : 4)
}

const fileFor = (place: Place, project: string | null): string =>
  project === null ? settingsFile(place) : localSettingsFile(project)

export const levers: Levers = {
  hasTypedOnly: true,
  skill(place, project, read) {
    const file = fileFor(place, project)
    const beneath = merged(project ? allSettings(place, [project], read).slice(0, -1) : [], 'skillOverrides')
    return ({ link_name, plugin }, to) => {
      if (plugin) return []
      const isDefault = to === 'listed' && (beneath.get(link_name) ?? 'on') === 'on'
      const value = isDefault ? undefined : OVERRIDES[to]
      return [{ file, kind: 'property', path: ['skillOverrides', link_name], value }]
    }
  },
  alias(place, project, read) {
    const file = fileFor(place, project)
    const here = merged(allSettings(place, project ? [project] : [], read), 'skillOverrides')
    const beneath = merged(project ? allSettings(place, [], read) : [], 'skillOverrides')
    const editsFor = (name: string, alias: string, isLocked: boolean): SettingEdit[] => {
      const value = isLocked ? 'off' : (here.get(name) ?? 'on')
      const isInherited = value === (beneath.get(name) ?? 'on')
      return isInherited ? [] : [{ file, kind: 'property', path: ['skillOverrides', alias], value }]
    }
    return { file, editsFor }
  },
  plugin: (place, project, key, value) => [
    { file: fileFor(place, project), kind: 'property', path: ['enabledPlugins', key], value },
  ],
  room(place, characters, read, window) {
    const whole = wholeWindow(place, allSettings(place, [], read), window)
    const value = Math.min(1, Math.ceil((characters / whole) * 1000) / 1000)
    return [{ file: settingsFile(place), kind: 'property', path: ['skillListingBudgetFraction'], value }]
  },
}

/** Unlike those of skills, declared paths replace the usual one. */
function commandsOf({ root, name: plugin }: Plugin, read: SettingsReader): CommandSource[] {
  const { commands = 'commands' } = read.json(join(root, '.claude-plugin', 'plugin.json'))
  if (typeof commands === 'string' || Array.isArray(commands))
    return declaredPaths(root, commands).map((path) => ({ path, plugin }))
  return Object.entries(fields(commands)).map(([name, command]) => {
    const { source, description } = fields(command)
    return { path: declaredPaths(root, source)[0], plugin, name, description: text(description) }
  })
}

/** The whole list has 8,000 characters on a 200K model, and 30,000 on a 1M one. */
export const listing: Listing = {
  rules(place, projects, read, window) {
    const settings = allSettings(place, projects, read)
    const fixed = Number(envOf(place, settings, 'SLASH_COMMAND_TOOL_CHAR_BUDGET'))
    const share = Number(lastOf(settings, 'skillListingBudgetFraction')) || DEFAULT_SHARE
    const overrides = merged(settings, 'skillOverrides')
    const sizeOf = ([name, size]: [string, number]): number => {
      if (lastOf(settings, 'disableBundledSkills') === true && name !== 'plugin-authoring') return 0
      const override = overrides.get(name) ?? 'on'
      return override === 'on' ? size : override === 'name-only' ? `- ${name}\n`.length : 0
    }
    return {
      room: fixed > 0 ? fixed : Math.round(wholeWindow(place, settings, window) * share),
      bundled: Object.entries(BUNDLED).reduce((sum, each) => sum + sizeOf(each), 0),
      describes: true,
    }
  },
  line({ link_name, name, plugin }, description) {
    const title = plugin ? `${plugin}:${name}` : name === link_name ? name : `${link_name} (${name})`
    return description ? `- ${title}: ${description.slice(0, DESCRIPTION_LIMIT)}\n` : `- ${title}\n`
  },
  overhead: 5,
  whenFull: 'keeps names',
  alsoShows: 'when_to_use',
  commands(place, projects, read) {
    const enabled = plugins.enabled(place, projects, read)
    const own = [claudeFolder(place), ...projects.map((project) => join(project, '.claude'))]
    return [
      ...own.map((folder) => ({ path: join(folder, 'commands'), plugin: null })),
      ...plugins
        .installed(place, read)
        .filter(({ key, project }) => enabled.has(key) && (project === null || projects.includes(project)))
        .flatMap((plugin) => commandsOf(plugin, read)),
    ]
  },
  inTranscript: {
    needle: '"skill_listing"',
    read({ attachment }) {
      const { type, content, isInitial } = fields(attachment)
      if (type !== 'skill_listing' || typeof content !== 'string' || isInitial === false) return undefined
      const entries = content.match(/^- \S+(?: \(.*?\))?(?:: |$)/gm) ?? []
      const described = entries.filter((entry) => entry.endsWith(': ')).length
      // Its own `init` comes last in line for a description. A large window would have had room for it.
      const isSmall = /^- init$/m.test(content) && content.length < 27_000
      const sent = { skills: entries.length, described, characters: content.length }
      return isSmall ? { ...sent, window: SMALLEST_WINDOW } : sent
    },
    entries({ attachment }) {
      const { type, content } = fields(attachment)
      if (type !== 'skill_listing' || typeof content !== 'string') return []
      const found = content.matchAll(/^- (\S+?)(?: \(.*?\))?(?:: (.*))?$/gm)
      return Array.from(found, ([, name = '', description = '']) => [name, description])
    },
  },
  contextWindow: {
    key: 'claude_context_window',
    smallest: SMALLEST_WINDOW,
    in: (payload) => fields(payload.context_window).context_window_size,
  },
}

function ruleFor({ paths: { home } }: Place, folder: string): string {
  const base = [home, realPath(home)].find((each) => isInside(folder, each))
  // In a rule, one leading slash means the project, and two the file system's root. Drive D is `/d` there.
  const fromRoot = folder.replace(/^([a-z]):/i, (_, drive: string) => `/${drive.toLowerCase()}`)
  const path = base ? `~/${relative(base, folder)}` : `/${fromRoot}`
  return `Read(${path.replaceAll('\\', '/')}/**)`
}

export const readPermission: ReadPermission = {
  file: settingsFile,
  list: ['permissions', 'allow'],
  ruleFor,
  // Both the link's path and the real path need a rule. A project's link may be in any project.
  rules: (place) => [
    ruleFor(place, join(claudeFolder(place), 'skills')),
    ruleFor(place, place.paths.skills),
    'Read(//**/.claude/skills/**)',
  ],
}
