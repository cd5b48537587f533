import { join } from 'node:path'
import { fold } from '#shared/fold.ts'
import { selfAndParents } from '#core/foundation/disk/locate.ts'
import { repositoryAround } from '#core/foundation/git/worktrees.ts'
import { fields, text } from '#core/foundation/transcripts/json.ts'
import { instruction, LOCKED, type Pointer } from '../common/pointer.ts'
import { configFile } from './folders.ts'

const FILE = '.codex/config.toml'
const SETTING = 'developer_instructions'

/** Codex ignores `skills.config` in a project's file, and AGENTS.override.md would hide the project's AGENTS.md. */
export const pointer: Pointer = {
  file: FILE,
  path: [SETTING],
  text: instruction,
  wouldOverride: (place, project, read) =>
    [configFile(place), ...selfAndParents(project).map((folder) => join(folder, FILE))]
      .map((file) => text(read.parseToml(read.text(file))[SETTING]))
      .some((given) => given && !given.startsWith(LOCKED)),
  awaitsTrust(place, project, read) {
    const projects = Object.entries(fields(read.parseToml(read.text(configFile(place))).projects))
    const levels = new Map(projects.map(([folder, entry]) => [fold(folder), fields(entry).trust_level]))
    return (levels.get(fold(project)) ?? levels.get(fold(repositoryAround(project) ?? ''))) !== 'trusted'
  },
}
