import { basename } from 'node:path'
import { fields, list, text } from '#core/foundation/transcripts/json.ts'
import type { Client } from '../common/client.ts'
import { configFile } from './folders.ts'

const LIST_CHARACTERS = 21_000
const LISTS_DESCRIPTIONS = /^[ \t]*(?:features\.)?omit_skill_descriptions\s*=\s*false\b/m

export const switches: Client['switches'] = (place, _projects, read) => {
  const config = read.text(configFile(place))
  const entries = /enabled\s*=\s*false/.test(config) ? list(fields(read.parseToml(config).skills).config) : []
  const off = entries
    .map(fields)
    .filter(({ enabled }) => enabled === false)
    .map(({ name, path }) => name ?? basename((text(path) ?? '').replace(/[/\\]SKILL\.md$/, '')))
  return ({ link_name, name }) => (off.includes(link_name) || off.includes(name) ? 'off' : undefined)
}

/** By default it lists a name and a path, and no description. */
export const listing: Client['listing'] = {
  budget: LIST_CHARACTERS,
  characters: ({ name, link_name }) => name.length + link_name.length + 25,
  overhead: 40,
  room: (place, _projects, read) =>
    LISTS_DESCRIPTIONS.test(read.text(configFile(place))) ? LIST_CHARACTERS : -1,
}
