import { basename, dirname, join } from 'node:path'
import { isFolder, isInside, peekFolder, realPath } from '#core/foundation/disk/locate.ts'
import { fields, list, text, textsOf, type Fields } from '#core/foundation/transcripts/json.ts'
import type { Client, Place, SettingsReader } from '../common/client.ts'
import { declaredPaths, pluginName, type Levers, type Listing, type NamedSkill } from '../common/listing.ts'
import { builtInFolder, codexFolder, configFile } from './folders.ts'

const LIST_CHARACTERS = 20_400
/** What the skills take that it unpacks when it first runs. After that they are counted like any other. */
const NOT_YET_UNPACKED = { names: 210, described: 1730 }
const LISTS_DESCRIPTIONS = /^[ \t]*(?:features\.)?omit_skill_descriptions\s*=\s*false\b/m
const SKILL_ENTRIES = ['skills', 'config']

/** Parses the file only if it has the `cue`, because a hook may be waiting. */
function configWith(place: Place, read: SettingsReader, cue: string): Fields {
  const config = read.text(configFile(place))
  return config.includes(cue) ? read.parseToml(config) : {}
}

const listedName = ({ name, plugin }: NamedSkill): string => (plugin ? `${plugin}:${name}` : name)

function sentList({ payload }: Fields): string | undefined {
  const { role, content } = fields(payload)
  return role === 'developer'
    ? textsOf(content).find((each) => each.includes('<skills_instructions>'))
    : undefined
}

/** Gives the entries of `skills.config` that are about a skill, in their order. A project's own file has no say. */
function entriesAbout(place: Place, read: SettingsReader): (skill: NamedSkill) => Fields[] {
  const entries = list(fields(configWith(place, read, 'enabled').skills).config).map((each, position) => {
    const entry = fields(each)
    const path = text(entry.path)
    return { entry, position, path, real: path && realPath(path) }
  })
  const folderName = (path: string | undefined) => path && basename(dirname(path))
  const byName = Map.groupBy(entries, ({ entry }) => entry.name)
  const byFolder = Map.groupBy(entries, ({ path }) => folderName(path))
  const byRealFolder = Map.groupBy(entries, ({ real }) => folderName(real))
  return (skill) => {
    const { link_name, at } = skill
    const byPath = [...new Set([...(byFolder.get(link_name) ?? []), ...(byRealFolder.get(link_name) ?? [])])]
      // Codex compares real paths, so an entry covers every link to the same folder.
      .filter(
        ({ path, real }) => !at || path === join(at, 'SKILL.md') || real === realPath(join(at, 'SKILL.md')),
      )
    return [...byPath, ...(byName.get(listedName(skill)) ?? [])]
      .sort((a, b) => a.position - b.position)
      .map(({ entry }) => entry)
  }
}

export const switches: Client['switches'] = (place, _projects, read) => {
  const about = entriesAbout(place, read)
  return (skill) => (about(skill).at(-1)?.enabled === false ? 'off' : undefined)
}

const pluginsIn = (config: Fields): [string, Fields][] =>
  Object.entries(fields(config.plugins)).map(([key, value]) => [key, fields(value)])

export const plugins: Client['plugins'] = {
  installed: (place, read) =>
    pluginsIn(configWith(place, read, 'plugins')).flatMap(([key]) => {
      const name = pluginName(key)
      const folder = join(codexFolder(place), 'plugins', 'cache', key.slice(name.length + 1), name)
      const versions = peekFolder(folder)
        .flatMap((entry) => (entry.isDirectory() ? entry.name : []))
        .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
      const version = versions.includes('local') ? 'local' : versions.at(-1)
      if (!version) return []
      const root = join(folder, version)
      const skills = ['.codex-plugin', '.claude-plugin']
        .map((each) => read.json(join(root, each, 'plugin.json')))
        .find((manifest) => manifest.name)?.skills
      // Declared paths replace the usual one.
      return { key, name, root, skillPaths: declaredPaths(root, skills ?? 'skills'), project: null }
    }),
  enabled(place, _projects, read) {
    const config = configWith(place, read, 'plugins')
    const all = fields(config.features).plugins === false ? [] : pluginsIn(config)
    return new Set(all.flatMap(([key, { enabled }]) => (enabled === false ? [] : key)))
  },
}

export const levers: Levers = {
  skill(place, project, read) {
    const about = entriesAbout(place, read)
    const item = { file: configFile(place), kind: 'item', path: SKILL_ENTRIES } as const
    return (skill, to) => {
      // Its switches hold in every project.
      if (project !== null && !(skill.at && isInside(realPath(skill.at), project))) return []
      if (to === 'listed') {
        const off = about(skill).filter(({ enabled }) => enabled === false)
        return off.map((value) => ({ ...item, value, removesItem: true }))
      }
      // A plugin's path changes with each version.
      const which =
        skill.plugin || !skill.at ? { name: listedName(skill) } : { path: join(skill.at, 'SKILL.md') }
      return [{ ...item, value: { ...which, enabled: false } }]
    }
  },
  plugin: (place, project, key, value) =>
    project ? [] : [{ file: configFile(place), kind: 'property', path: ['plugins', key, 'enabled'], value }],
  room: (place) => [
    {
      file: configFile(place),
      kind: 'property',
      path: ['features', 'omit_skill_descriptions'],
      value: false,
    },
  ],
}

/** By default it lists a name and a path, and no description. */
export const listing: Listing = {
  rules(place, _projects, read) {
    const describes = LISTS_DESCRIPTIONS.test(read.text(configFile(place)))
    const bundled = isFolder(builtInFolder(place)) ? 0 : NOT_YET_UNPACKED[describes ? 'described' : 'names']
    return { room: LIST_CHARACTERS, bundled, describes }
  },
  line: (skill, description) =>
    `- ${listedName(skill)}: ${description && `${description.slice(0, 1024)} `}(file: r0/${skill.folder}/SKILL.md)\n`,
  overhead: 40,
  whenFull: 'drops the tail',
  listsInnerSkills: true,
  inTranscript: {
    needle: '<skills_instructions>',
    entries(record) {
      const found = sentList(record)?.matchAll(/^- (.+?): (.*?) ?\(file: .*\)$/gm) ?? []
      return Array.from(found, ([, name = '', description = '']) => [name, description])
    },
    read(record) {
      const sent = sentList(record)
      if (!sent) return undefined
      const entries = sent.match(/^- .*\(file: .*\)\n/gm) ?? []
      const described = entries.filter((entry) => !entry.includes(': (file: ')).length
      return { skills: entries.length, described, characters: entries.join('').length }
    },
  },
}
