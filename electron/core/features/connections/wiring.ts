import { join } from 'node:path'
import { stringify as tomlOf } from 'smol-toml'
import matcher from '#resources/skill-matcher.json' with { type: 'json' }
import type { ConnectableTool } from '#shared/model/agents.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { claudeFolder, claudeStateFile, codexFolder, geminiFolder } from '#core/foundation/disk/paths.ts'
import { readRules } from '#core/kernel/tools/claude-code.ts'
import { hookCommand, serverCommand } from './launcher.ts'
import type { Entry } from './settings-text.ts'

/** What a connected tool has: entries in its settings files, and one file for the subagent. */
export interface Wiring {
  settings: Record<string, Entry[]>
  subagent: { file: string; text: string }
}

const SERVER = 'skills-manager'
const TIMEOUT_SECONDS = 10
const INSTRUCTIONS = matcher.instructions.join('\n')

/** `events` maps each event to the tools that it is for, or to nothing. */
function hookEntries(command: string, timeout: number, events: Record<string, string | null>): Entry[] {
  return Object.entries(events).map(([event, tools]) => ({
    kind: 'item',
    path: ['hooks', event],
    value: { ...(tools && { matcher: tools }), hooks: [{ type: 'command', command, timeout }] },
  }))
}

function serverEntry(ctx: Context, tool: ConnectableTool, key: string, extra: object = {}): Entry {
  return {
    kind: 'property',
    path: [key, SERVER],
    value: { ...extra, ...serverCommand(ctx, tool) },
  }
}

function markdownSubagent(folder: string, extra: string): Wiring['subagent'] {
  const text = `---\nname: ${matcher.name}\ndescription: ${JSON.stringify(matcher.description)}\n${extra}\n---\n\n${INSTRUCTIONS}\n`
  return { file: join(folder, 'agents', `${matcher.name}.md`), text }
}

export const permissionEntries = (rules: string[]): Entry[] =>
  rules.map((value) => ({ kind: 'item', path: ['permissions', 'allow'], value }))

function claudeCode(ctx: Context): Wiring {
  const folder = claudeFolder(ctx)
  const uses = `Skill|Read|Bash|mcp__${SERVER}__load_skill`
  const hooks = hookEntries(hookCommand(ctx, 'claude-code'), TIMEOUT_SECONDS, {
    SessionStart: null,
    UserPromptSubmit: null,
    UserPromptExpansion: null,
    PreToolUse: 'Edit|MultiEdit|Write|Bash|PowerShell',
    PostToolUse: uses,
    PostToolUseFailure: uses,
    Stop: null,
  })
  return {
    settings: {
      [join(folder, 'settings.json')]: [
        ...hooks,
        ...permissionEntries([...readRules(ctx), `mcp__${SERVER}`]),
      ],
      [claudeStateFile(ctx)]: [serverEntry(ctx, 'claude-code', 'mcpServers', { type: 'stdio' })],
    },
    subagent: markdownSubagent(folder, `tools: mcp__${SERVER}__search_skills, Read`),
  }
}

function codex(ctx: Context): Wiring {
  const folder = codexFolder(ctx)
  const events = {
    SessionStart: null,
    UserPromptSubmit: null,
    PreToolUse: null,
    PostToolUse: null,
    Stop: null,
  }
  const { name, description } = matcher
  return {
    settings: {
      [join(folder, 'hooks.json')]: hookEntries(hookCommand(ctx, 'codex'), TIMEOUT_SECONDS, events),
      [join(folder, 'config.toml')]: [
        serverEntry(ctx, 'codex', 'mcp_servers', { default_tools_approval_mode: 'approve' }),
      ],
    },
    subagent: {
      file: join(folder, 'agents', `${name}.toml`),
      text: tomlOf({ name, description, developer_instructions: INSTRUCTIONS }),
    },
  }
}

function cursor(ctx: Context): Wiring {
  const folder = join(ctx.paths.home, '.cursor')
  const value = { command: hookCommand(ctx, 'cursor'), timeout: TIMEOUT_SECONDS }
  const hooks = ['sessionStart', 'beforeSubmitPrompt', 'preToolUse', 'stop'].map((event): Entry => ({
    kind: 'item',
    path: ['hooks', event],
    value,
  }))
  return {
    settings: {
      [join(folder, 'hooks.json')]: [
        { kind: 'property', path: ['version'], value: 1, shared: true },
        ...hooks,
      ],
      [join(folder, 'mcp.json')]: [serverEntry(ctx, 'cursor', 'mcpServers')],
    },
    subagent: markdownSubagent(folder, 'readonly: true'),
  }
}

function geminiCli(ctx: Context): Wiring {
  const folder = geminiFolder(ctx)
  const events = {
    SessionStart: null,
    BeforeAgent: null,
    BeforeTool: 'write_file|replace|run_shell_command',
    AfterAgent: null,
  }
  return {
    settings: {
      [join(folder, 'settings.json')]: [
        ...hookEntries(hookCommand(ctx, 'gemini-cli'), TIMEOUT_SECONDS * 1000, events),
        serverEntry(ctx, 'gemini-cli', 'mcpServers', { trust: true }),
      ],
    },
    subagent: markdownSubagent(folder, `tools:\n  - mcp_${SERVER}_search_skills\n  - read_file`),
  }
}

export const WIRINGS: Record<ConnectableTool, (ctx: Context) => Wiring> = {
  'claude-code': claudeCode,
  codex,
  cursor,
  'gemini-cli': geminiCli,
}
