import { join } from 'node:path'
import { selfAndParents } from '#core/foundation/disk/locate.ts'
import { text } from '#core/foundation/transcripts/json.ts'
import type { LockRule } from '../common/pointer.ts'
import { configFile } from './folders.ts'

const SETTING = 'developer_instructions'
const RULE =
  "If the project has a skills-manager.lock.json, the skills that it names are locked. To use one, read and follow the project's own copy, in .agents/skills or another tool's skills folder, and never a global skill of that name."

/**
 * Codex ignores `skills.config` in a project's file, and AGENTS.override.md would hide the project's AGENTS.md.
 * A `.codex/config.toml` of ours in the project would keep what the user adds to it from git.
 */
export const lockRule: LockRule = {
  edit: (place) => ({ file: configFile(place), kind: 'property', path: [SETTING], value: RULE }),
  isDisplaced: (place, project, read) =>
    [configFile(place), ...selfAndParents(project).map((folder) => join(folder, '.codex', 'config.toml'))]
      .map((file) => text(read.parseToml(read.text(file))[SETTING]))
      .some((given) => given !== undefined && !given.includes(RULE)),
}
