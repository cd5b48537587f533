import { writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { parse } from 'jsonc-parser'
import { selfAndParents } from '#core/foundation/disk/locate.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'
import { isOffline } from '#core/foundation/network/http.ts'
import { fields, text, type Fields } from '#core/foundation/transcripts/json.ts'
import { agentEnvironment } from '../common/environment.ts'
import {
  modelOption,
  settingsAt,
  slashCommand,
  USUAL_TOOLS,
  webToolsAmong,
  type Recipe,
  type Start,
} from '../common/recipe.ts'
import { settingsFile, stateFile } from './folders.ts'
import { hasClaudeSandbox } from './sandbox.ts'

const LOGIN_SETTINGS = [
  'apiKeyHelper',
  'awsAuthRefresh',
  'awsCredentialExport',
  'gcpAuthRefresh',
  'model',
  'env',
]
const LOGIN_STATE = ['oauthAccount', 'primaryApiKey', 'customApiKeyResponses']
const LOGIN_VARIABLE =
  /^(?:ANTHROPIC_|AWS_|GOOGLE_|CLOUD_ML_|VERTEX_|CLAUDE_CODE_(?:USE_|SKIP_\w+_AUTH|OAUTH_|CLIENT_|DISABLE_NONESSENTIAL)|DISABLE_(?:TELEMETRY|ERROR_REPORTING)$|(?:HTTPS?|NO)_PROXY$|NODE_EXTRA_CA_CERTS$)/i

const CLOUDS = [
  {
    switches: ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_MANTLE', 'CLAUDE_CODE_USE_ANTHROPIC_AWS'],
    own: /^AWS_/,
  },
  { switches: ['CLAUDE_CODE_USE_VERTEX'], own: /^GOOGLE_/ },
  { switches: ['CLAUDE_CODE_USE_FOUNDRY'], own: /^AZURE_/ },
]

/** Its own variables, those of a cloud that it is told to use, and those that its login commands name. */
function loginOf(env: Environment, { env: _variables, ...commands }: Fields): Start['isLogin'] {
  const clouds = CLOUDS.filter(({ switches }) => switches.some((name) => env[name]))
  const named = new Set(JSON.stringify(commands).match(/\w+/g))
  return (name) =>
    /^(?:ANTHROPIC|CLAUDE_CODE)_/.test(name) || named.has(name) || clouds.some(({ own }) => own.test(name))
}

const ISOLATION = {
  disableBundledSkills: true,
  skillOverrides: { doctor: 'off', 'plugin-authoring': 'off' },
  disableAllHooks: true,
  autoMemoryEnabled: false,
}

/** Where there is no sandbox, a command that would need a person's consent is refused. */
const SANDBOX = {
  enabled: true,
  autoAllowBashIfSandboxed: true,
  allowUnsandboxedCommands: false,
  failIfUnavailable: false,
}

/** Even with a local model, it would send telemetry and look for updates. */
export const offlineVariables = (env: Environment): Environment =>
  isOffline(env) ? { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' } : {}

export const recipe: Recipe = {
  command: 'claude',
  folderVariable: 'CLAUDE_CONFIG_DIR',
  sandbox: { isAvailable: hasClaudeSandbox, ready: 'selftest.sandboxOk', missing: 'selftest.noSandbox' },
  typedSkills: slashCommand,
  takesTools: true,

  server(ctx) {
    const env = { ...ctx.env, ...fields(settingsAt(settingsFile(ctx), parse, ['env']).env) }
    const usesCloud = CLOUDS.some(({ switches }) => switches.some((name) => env[name]))
    return usesCloud ? undefined : text(env.ANTHROPIC_BASE_URL)
  },

  start(ctx, { work, temp, config, model, tools = USUAL_TOOLS, maxTurns, maxCostUsd, limits }) {
    const login = settingsAt(settingsFile(ctx), parse, LOGIN_SETTINGS)
    const state = settingsAt(stateFile(ctx), parse, LOGIN_STATE)
    const given = Object.entries(fields(login.env)).map(([name, value]) => [name, String(value)] as const)
    const isLogin = loginOf({ ...ctx.env, ...Object.fromEntries(given) }, login)
    const variables = agentEnvironment(
      Object.fromEntries(given.filter(([name]) => LOGIN_VARIABLE.test(name))),
      isLogin,
    )
    const settings = {
      ...login,
      env: variables,
      ...ISOLATION,
      // The sandbox binds only commands. Its file tools must ask to read outside `work`, and nobody is there to agree.
      sandbox: { ...SANDBOX, filesystem: { denyRead: limits.closed, allowRead: [...limits.open, temp] } },
      // On Windows the temporary folder is inside the home folder.
      claudeMdExcludes: [...selfAndParents(dirname(work))].flatMap((folder) =>
        ['CLAUDE.md', 'AGENTS.md', '.claude/**'].map((name) => join(folder, name).replaceAll('\\', '/')),
      ),
    }
    const runSettings = join(config, 'run-settings.json')
    writeFileSync(runSettings, JSON.stringify(settings))
    writeFileSync(join(config, '.claude.json'), JSON.stringify(state))
    return {
      isLogin,
      args: [
        '--print',
        '--output-format=stream-json',
        '--verbose',
        '--setting-sources=project',
        '--strict-mcp-config',
        '--no-session-persistence',
        '--permission-mode=acceptEdits',
        `--allowedTools=${['Skill', ...webToolsAmong(tools)].join()}`,
        `--tools=${[...new Set(['Skill', ...tools])].join()}`,
        `--max-turns=${maxTurns}`,
        `--max-budget-usd=${maxCostUsd}`,
        `--settings=${runSettings}`,
        ...modelOption(model),
      ],
      env: {
        // Named here too, so that their keys are hidden in what the agent prints.
        ...variables,
        ...offlineVariables(ctx.env),
        // In its own folder it would count each test as a use of the skill.
        CLAUDE_CONFIG_DIR: config,
        // The login stays where it is. Empty means the default place.
        CLAUDE_SECURESTORAGE_CONFIG_DIR:
          ctx.env.CLAUDE_SECURESTORAGE_CONFIG_DIR ?? ctx.env.CLAUDE_CONFIG_DIR ?? '',
        // Its commands may read this folder, which it would otherwise share with the user's own conversations.
        CLAUDE_CODE_TMPDIR: temp,
        DISABLE_AUTOUPDATER: '1',
        // These are set when Claude Code itself runs the tests.
        CLAUDECODE: undefined,
        CLAUDE_CODE_SIMPLE: undefined,
        CLAUDE_CODE_SSE_PORT: undefined,
      },
    }
  },
}
