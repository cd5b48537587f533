import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { parseJson } from '#shared/json.ts'
import type { Cost } from '#shared/model/testing.ts'
import { isAnswerCut } from '#core/foundation/clients/claude-code/headless-output.ts'
import { codexRecipe } from '#core/foundation/clients/codex/recipe.ts'
import { pricedCost } from '#core/foundation/clients/common/headless-reading.ts'
import { modelOption } from '#core/foundation/clients/common/recipe.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'
import { parseFields } from '#core/foundation/transcripts/json.ts'
import { NO_COST } from './budget.ts'

/** How to get one completion out of an agent: no tools, skills, hooks or transcript. The prompt goes to stdin. */
interface Recipe {
  start: (
    ctx: Context,
    call: { cwd: string; system: string; id: string; maxUsd: number },
  ) => { args: string[]; env: Environment }
  /** No `text` means that the call failed, or that its answer was `cut`. */
  read: (stdout: string, id: string) => { text?: string; error?: string; cut?: string; cost: Cost }
}

function lastEvent<Event>(stdout: string, schema: z.ZodType<Event>): Event | undefined {
  for (const line of stdout.split('\n').reverse()) {
    const event = schema.safeParse(parseJson(line))
    if (event.success) return event.data
  }
  return undefined
}

/** In a file, because instructions can be longer than a command line may be. */
function instructionsFile(cwd: string, system: string): string {
  const file = join(cwd, 'instructions.txt')
  writeFileSync(file, system)
  return file
}

const tokens = z.number().default(0)

const claudeResult = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.string().optional(),
  total_cost_usd: z.number(),
  usage: z.object({
    input_tokens: tokens,
    cache_creation_input_tokens: tokens,
    cache_read_input_tokens: tokens,
    output_tokens: tokens,
  }),
})

const claude: Recipe = {
  start: (_, { cwd, system, id, maxUsd }) => ({
    env: {
      CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
      // Otherwise `@path` in a stranger's text would attach that file.
      CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
      // Otherwise a request that is too long would be summarised, and not refused.
      DISABLE_COMPACT: '1',
      CLAUDECODE: undefined,
    },
    args: [
      '-p',
      '--output-format=stream-json',
      '--verbose',
      '--tools=',
      '--disable-slash-commands',
      '--strict-mcp-config',
      '--no-session-persistence',
      `--settings=${JSON.stringify({ disableAllHooks: true, autoMemoryEnabled: false })}`,
      `--system-prompt-file=${instructionsFile(cwd, system)}`,
      `--max-budget-usd=${maxUsd}`,
      ...modelOption(id),
    ],
  }),
  read: (stdout) => {
    const event = lastEvent(stdout, claudeResult)
    if (!event) return { cost: NO_COST }
    const { usage, result } = event
    const inputTokens = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens
    const cost = { inputTokens, outputTokens: usage.output_tokens, usd: event.total_cost_usd }
    if (isAnswerCut(stdout.split('\n').map((line) => parseFields(line)))) return { cut: 'length', cost }
    return event.is_error ? { error: result ?? event.subtype, cost } : { text: result, cost }
  },
}

const codexMessage = z.object({ item: z.object({ type: z.literal('agent_message'), text: z.string() }) })
const codexFailure = z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) })
const codexUsage = z.object({
  type: z.literal('turn.completed'),
  usage: z.object({ input_tokens: tokens, output_tokens: tokens }),
})

const CODEX_FEATURES = [
  'shell_tool',
  'multi_agent',
  'multi_agent_v2',
  'view_image',
  'image_generation',
  'browser_use',
  'computer_use',
  'goals',
  'sleep_tool',
  'tool_suggest',
  'shell_snapshot',
  'unbounded_connection_retries',
]
const CODEX_SETTINGS = [
  ...CODEX_FEATURES.map((feature) => `features.${feature}=false`),
  'agents.enabled=false',
  'include_permissions_instructions=false',
  'skills.include_instructions=false',
  'tools.update_plan.enabled=false',
  'tools.experimental_request_user_input.enabled=false',
]

const codex: Recipe = {
  // As for a test run, it keeps the login and nothing else of the user's.
  start: (ctx, { cwd, system, id, maxUsd }) => {
    const config = join(cwd, 'config')
    mkdirSync(config)
    const { args, env } = codexRecipe.start(ctx, {
      work: cwd,
      config,
      model: id,
      maxTurns: 1,
      maxCostUsd: maxUsd,
      unreadable: [],
    })
    const settings = [
      ...CODEX_SETTINGS,
      `model_instructions_file=${JSON.stringify(instructionsFile(cwd, system))}`,
    ]
    // No setting takes its patch tool away, so the sandbox refuses every patch.
    return {
      args: [...args, '--sandbox=read-only', ...settings.map((setting) => `--config=${setting}`)],
      env,
    }
  },
  read: (stdout, id) => {
    const usage = lastEvent(stdout, codexUsage)?.usage
    if (!usage) return { error: lastEvent(stdout, codexFailure)?.error.message, cost: NO_COST }
    const cost = pricedCost(id, usage.input_tokens, usage.output_tokens)
    return { text: lastEvent(stdout, codexMessage)?.item.text ?? '', cost }
  },
}

export const RECIPES = { claude, codex }
