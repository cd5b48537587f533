import {
  hookEntries,
  listEntries,
  markdownSubagent,
  SERVER,
  serverEntry,
  TIMEOUT_SECONDS,
  type Connector,
} from '../common/wiring.ts'
import { claudeFolder, settingsFile, stateFile } from './folders.ts'
import { readPermission } from './settings.ts'

const USES = `Skill|Read|Bash|PowerShell|mcp__${SERVER}__load_skill`
const EDITS = 'Edit|MultiEdit|Write'
const EVENTS = {
  SessionStart: null,
  UserPromptSubmit: null,
  UserPromptExpansion: null,
  PreToolUse: `${EDITS}|Bash|PowerShell`,
  PostToolUse: `${USES}|${EDITS}`,
  PostToolUseFailure: USES,
  Stop: null,
}

export const connector: Connector = {
  // Without Git Bash it uses PowerShell, which also runs a path that needs no quotes.
  windowsShells: 'Git Bash',
  wiring: (place, { hook, server }) => ({
    settings: {
      [settingsFile(place)]: [
        ...hookEntries(hook, TIMEOUT_SECONDS, EVENTS),
        ...listEntries(readPermission.list, [...readPermission.rules(place), `mcp__${SERVER}`]),
      ],
      [stateFile(place)]: [serverEntry('mcpServers', { type: 'stdio', ...server })],
    },
    files: [markdownSubagent(claudeFolder(place), `tools: mcp__${SERVER}__search_skills, Read`)],
  }),
}
