import { join } from 'node:path'
import {
  markdownSubagent,
  SERVER,
  serverEntry,
  TIMEOUT_SECONDS,
  type Connector,
  type Entry,
} from '../common/wiring.ts'
import { copilotFolder } from './folders.ts'

const CHANGES = 'Edit|Write|Bash|edit|create|apply_patch|bash|powershell'
// Under these names, and not its own camel-case ones, a payload says which event it is for.
const EVENTS = {
  SessionStart: null,
  UserPromptSubmit: null,
  PreToolUse: CHANGES,
  PostToolUse: `Read|skill|view|${CHANGES}`,
  Stop: null,
}

export const connector: Connector = {
  windowsShells: 'PowerShell',
  wiring(place, { hook, server }) {
    const folder = copilotFolder(place)
    const hookEntries = Object.entries(EVENTS).map(([event, matcher]): Entry => ({
      kind: 'item',
      path: ['hooks', event],
      value: { type: 'command', ...(matcher && { matcher }), command: hook, timeoutSec: TIMEOUT_SECONDS },
    }))
    return {
      settings: {
        [join(folder, 'hooks', `${SERVER}.json`)]: [
          { kind: 'property', path: ['version'], value: 1, shared: true },
          ...hookEntries,
        ],
        [join(folder, 'mcp-config.json')]: [
          serverEntry('mcpServers', { type: 'local', ...server, tools: ['*'] }),
        ],
      },
      files: [markdownSubagent(folder, `tools: ["${SERVER}/search_skills", "read"]`, '.agent.md')],
    }
  },
}
