import { join } from 'node:path'
import {
  hookEntries,
  markdownSubagent,
  SERVER,
  serverEntry,
  TIMEOUT_SECONDS,
  type Connector,
} from '../common/wiring.ts'
import { geminiFolder } from './folders.ts'

const CHANGES = 'write_file|replace|run_shell_command'
const EVENTS = {
  SessionStart: null,
  BeforeAgent: null,
  BeforeTool: CHANGES,
  AfterTool: `activate_skill|${CHANGES}`,
  AfterAgent: null,
}

export const connector: Connector = {
  windowsShells: 'PowerShell',
  wiring: (place, { hook, server }) => ({
    settings: {
      [join(geminiFolder(place), 'settings.json')]: [
        ...hookEntries(hook, TIMEOUT_SECONDS * 1000, EVENTS),
        serverEntry('mcpServers', { trust: true, ...server }),
      ],
    },
    files: [markdownSubagent(geminiFolder(place), `tools:\n  - mcp_${SERVER}_search_skills\n  - read_file`)],
  }),
}
