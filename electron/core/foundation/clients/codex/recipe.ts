import { existsSync, linkSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse, stringify } from 'smol-toml'
import { MAC, WINDOWS } from '#core/foundation/base/platform.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import { existingRealPath, isFolder, peekFolder } from '#core/foundation/disk/locate.ts'
import { isOffline } from '#core/foundation/network/http.ts'
import { fields, parseFields, text, type Fields } from '#core/foundation/transcripts/json.ts'
import { pricedCost, skillsReadAt, sum } from '../common/headless-reading.ts'
import {
  modelOption,
  settingsAt,
  webToolsAmong,
  type ReadLimits,
  type Recipe,
  type Start,
} from '../common/recipe.ts'
import { codexFolder, configFile } from './folders.ts'
import { codexCallId } from './headless-output.ts'

const LOGIN_SETTINGS = [
  'model',
  'model_provider',
  'model_providers',
  'openai_base_url',
  'chatgpt_base_url',
  'cli_auth_credentials_store',
  'forced_login_method',
  'forced_chatgpt_workspace_id',
  'analytics',
]
const AWS_LOGIN = [
  'AWS_ACCESS_KEY_ID',
  'AWS_SECRET_ACCESS_KEY',
  'AWS_SESSION_TOKEN',
  'AWS_BEARER_TOKEN_BEDROCK',
]
const MAX_SKILL_DEPTH = 6
const TYPED_SKILL = /"text":"<skill>\\n<name>[^<]*<\/name>\\n<path>([^<]*)/

const ARGS = [
  'exec',
  '--json',
  '--skip-git-repo-check',
  '--ignore-rules',
  // A shell snapshot would give its commands every key that the user's shell profile exports.
  ...['hooks', 'plugins', 'apps', 'shell_snapshot'].map((feature) => `--disable=${feature}`),
]

function skillFilesIn(folder: string, seen = new Set<string>(), depth = 0): string[] {
  const real = existingRealPath(folder)
  if (!real || seen.has(real) || depth > MAX_SKILL_DEPTH || !isFolder(real)) return []
  seen.add(real)
  return peekFolder(real).flatMap(({ name }) => {
    if (name === 'SKILL.md') return [join(real, name)]
    return isContent(name) ? skillFilesIn(join(real, name), seen, depth + 1) : []
  })
}

const loginSettings = (ctx: Context): Fields => settingsAt(configFile(ctx), parse, LOGIN_SETTINGS)

const providerOf = (login: Fields): Fields =>
  fields(fields(login.model_providers)[text(login.model_provider) ?? ''])

/** Its own keys, and those that the chosen provider's settings name. */
function loginVariables(login: Fields): string[] {
  const provider = providerOf(login)
  const named = [provider.env_key, ...Object.values(fields(provider.env_http_headers))]
  const aws = text(login.model_provider)?.includes('bedrock') ? AWS_LOGIN : []
  return [
    'OPENAI_API_KEY',
    'CODEX_API_KEY',
    'CODEX_ACCESS_TOKEN',
    ...aws,
    ...named.flatMap((name) => text(name) ?? []),
  ]
}

/** Only a permission profile can deny reading, and on Windows only an administrator's sandbox enforces that. */
function sandboxOf({ open, closedIn }: ReadLimits): Fields {
  if (WINDOWS)
    return { sandbox_mode: 'workspace-write', sandbox_workspace_write: { exclude_slash_tmp: true } }
  // No program starts without `:minimal`, which opens these folders whole. It cannot mount on a link.
  const denied = ['/etc', '/usr', ...(MAC ? ['/tmp', '/var/tmp'] : [])].flatMap(closedIn)
  const read = [':minimal', ...open.filter((path) => existingRealPath(path) === path)]
  const filesystem = {
    ...Object.fromEntries(read.map((path) => [path, 'read'])),
    ...Object.fromEntries(denied.map((path) => [path, 'deny'])),
    ':workspace_roots': 'write',
    ':tmpdir': 'write',
  }
  return { default_permissions: 'test', permissions: { test: { filesystem } } }
}

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(',')}]`
  if (typeof value !== 'object') return JSON.stringify(value)
  const entries = Object.entries(fields(value))
  return `{${entries.map(([key, inner]) => `${JSON.stringify(key)}=${inlineToml(inner)}`).join(',')}}`
}

/** Its output names no model, and counts tokens only at the end. Its transcripts do both as it goes. */
function usageIn(sessions: string): ReturnType<NonNullable<Start['usage']>> {
  if (!isFolder(sessions)) return undefined
  const threads = readdirSync(sessions, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jsonl'))
    .sort()
    .map((name) => readFileSync(join(sessions, name), 'utf8').split('\n'))
  const last = (lines: string[], needle: string) =>
    fields(parseFields(lines.findLast((line) => line.includes(needle) && line.endsWith('}')) ?? '').payload)
  const model = text(last(threads[0] ?? [], '"type":"turn_context"').model) ?? null
  const totals = threads.map((lines) =>
    fields(fields(last(lines, '"total_token_usage":').info).total_token_usage),
  )
  const total = (name: string) => sum(totals.map((usage) => usage[name]))
  const skillsUsed = threads.flat().flatMap((line) => skillsReadAt(TYPED_SKILL.exec(line)?.[1]))
  return { model, skillsUsed, cost: pricedCost(model, total('input_tokens'), total('output_tokens')) }
}

/** Not a copy: a token that Codex renews must reach the user's file, as the old one stops working. */
function linkLogin(auth: string, config: string): boolean {
  const link = WINDOWS ? linkSync : symlinkSync
  try {
    link(auth, join(config, 'auth.json'))
    return true
  } catch {
    // The disk has no links, or on Windows the login is on another drive.
    return false
  }
}

export const recipe: Recipe = {
  command: 'codex',
  folderVariable: 'CODEX_HOME',
  callId: codexCallId,
  typedSkills: (prompt) => prompt.match(/(?<=\$)[\p{L}\p{N}_-]+/gu) ?? [],

  server(ctx) {
    const login = loginSettings(ctx)
    return text(
      login.model_provider && login.model_provider !== 'openai'
        ? providerOf(login).base_url
        : login.openai_base_url,
    )
  },

  start(ctx, { config, model, tools, limits }) {
    const own = codexFolder(ctx)
    const login = loginSettings(ctx)
    const auth = existingRealPath(join(own, 'auth.json'))
    const theirSkills = [join(ctx.paths.home, '.agents', 'skills'), join(own, 'skills')]
    const keys = loginVariables(login)
    const isLogin = (name: string): boolean => keys.includes(name)
    const settings = {
      ...login,
      approval_policy: 'never',
      web_search: webToolsAmong(tools).length > 0 ? 'live' : 'disabled',
      shell_environment_policy: { exclude: keys },
      allow_login_shell: false,
      ...(isOffline(ctx.env) && { analytics: { enabled: false } }),
      ...sandboxOf(limits),
      skills: {
        bundled: { enabled: false },
        config: theirSkills
          .flatMap((folder) => skillFilesIn(folder))
          .map((path) => ({ path, enabled: false })),
      },
    }
    const args = [...ARGS, ...modelOption(model)]

    // A login in the keychain is filed under the folder's path, so there the folder must stay. So it must without a link.
    const inKeychain =
      existsSync(own) && ['keyring', 'auto'].includes(String(login.cli_auth_credentials_store))
    if (auth ? !linkLogin(auth, config) : inKeychain) {
      const overrides = Object.entries(settings).map(([key, value]) => `--config=${key}=${inlineToml(value)}`)
      return { args: [...args, '--ephemeral', '--ignore-user-config', ...overrides, '-'], env: {}, isLogin }
    }

    writeFileSync(join(config, 'config.toml'), stringify(settings))
    return {
      args: [...args, '-'],
      env: { CODEX_HOME: config, CODEX_SQLITE_HOME: undefined },
      isLogin,
      usage: () => usageIn(join(config, 'sessions')),
    }
  },
}
