import { join, relative } from 'node:path'
import { isInside, realPath } from '#core/foundation/disk/locate.ts'
import { fields, list, text, type Fields } from '#core/foundation/transcripts/json.ts'
import type { Client, Place, ReadPermission, SettingsReader } from '../common/client.ts'
import { claudeFolder, settingsFile } from './folders.ts'

export const DESCRIPTION_LIMIT = 1536
const SMALLEST_WINDOW = 200_000
/** What its bundled skills take of the list. */
const BUNDLED_CHARACTERS = 6400
const ENTRY_OVERHEAD = 5

const projectSettingsFile = (project: string): string => join(project, '.claude', 'settings.json')

export const localSettingsFile = (project: string): string => join(project, '.claude', 'settings.local.json')

/** Later ones override earlier ones. */
const allSettings = (place: Place, projects: string[], read: SettingsReader): Fields[] =>
  [
    settingsFile(place),
    ...projects.flatMap((each) => [projectSettingsFile(each), localSettingsFile(each)]),
  ].map(read.json)

export const plugins: Client['plugins'] = (place, read) => {
  const installed = read.json(join(claudeFolder(place), 'plugins', 'installed_plugins.json')).plugins
  return Object.entries(fields(installed)).flatMap(([key, installs]) =>
    list(installs)
      .map(fields)
      .flatMap(({ installPath, projectPath }) => {
        if (typeof installPath !== 'string') return []
        const project = text(projectPath) ?? null
        const settings = read.json(project ? projectSettingsFile(project) : settingsFile(place))
        const enabled = fields(settings.enabledPlugins)[key] !== false
        return { name: key.replace(/@[^@]*$/, ''), dir: join(installPath, 'skills'), project, enabled }
      }),
  )
}

export const switches: Client['switches'] = (place, projects, read) => {
  const overrides = new Map(
    allSettings(place, projects, read).flatMap((each) => Object.entries(fields(each.skillOverrides))),
  )
  return ({ link_name }) => {
    const value = overrides.get(link_name)
    if (value === undefined || value === 'off' || value === 'name-only') return value
    return value === 'user-invocable-only' ? 'manual' : 'on'
  }
}

/** The whole list has about 8,000 characters on a 200K model, and 30,000 on a 1M one. */
export const listing: Client['listing'] = {
  budget: 8000 - BUNDLED_CHARACTERS,
  characters: ({ manual_only, link_name, description }) =>
    manual_only ? 0 : link_name.length + Math.min(description.length, DESCRIPTION_LIMIT) + ENTRY_OVERHEAD,
  overhead: ENTRY_OVERHEAD,
  room(place, projects, read, window = SMALLEST_WINDOW) {
    const fixed = Number(place.env.SLASH_COMMAND_TOOL_CHAR_BUDGET)
    const share =
      allSettings(place, projects, read)
        .map((each) => each.skillListingBudgetFraction)
        .findLast((each) => typeof each === 'number') ?? 0.01
    return (fixed > 0 ? fixed : window * share * (window > SMALLEST_WINDOW ? 3 : 4)) - BUNDLED_CHARACTERS
  },
  contextWindow: {
    key: 'claude_context_window',
    in: (payload) => fields(payload.context_window).context_window_size,
  },
}

function ruleFor({ paths: { home } }: Place, folder: string): string {
  const base = [home, realPath(home)].find((each) => isInside(folder, each))
  // In a rule, one leading slash means the project, and two the file system's root.
  const path = base ? `~/${relative(base, folder)}` : `/${folder}`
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
