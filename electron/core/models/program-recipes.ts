import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { Cost } from '#shared/model/testing.ts'
import type { Context } from '../context.ts'
import type { Environment } from '../paths.ts'
import { NO_COST } from './budget.ts'
import { priceOf } from './prices.ts'

/** How to get one completion out of an agent: no tools, skills, hooks or transcript. The prompt goes to stdin. */
interface Recipe {
  env?: Environment
  args: (call: { ctx: Context; cwd: string; system: string; id: string; maxUsd: number }) => string[]
  /** No `text` means that the call failed. */
  read: (stdout: string, id: string) => { text?: string; error?: string; cost: Cost }
}

function lastEvent<Event>(stdout: string, schema: z.ZodType<Event>): Event | undefined {
  for (const line of stdout.split('\n').reverse()) {
    try {
      return schema.parse(JSON.parse(line))
    } catch {
      // Another kind of event, or a line of plain text.
    }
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
  // Without the second, `@path` in a stranger's text would attach that file.
  env: { CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1', CLAUDE_CODE_DISABLE_ATTACHMENTS: '1' },
  args: ({ cwd, system, id, maxUsd }) => [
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
    ...(id ? [`--model=${id}`] : []),
  ],
  read: (stdout) => {
    const event = lastEvent(stdout, claudeResult)
    if (!event) return { cost: NO_COST }
    const { usage, result } = event
    const inputTokens = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens
    const cost = { inputTokens, outputTokens: usage.output_tokens, usd: event.total_cost_usd }
    return event.is_error ? { error: result ?? event.subtype, cost } : { text: result, cost }
  },
}

const codexMessage = z.object({ item: z.object({ type: z.literal('agent_message'), text: z.string() }) })
const codexFailure = z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) })
const codexUsage = z.object({
  type: z.literal('turn.completed'),
  usage: z.object({ input_tokens: tokens, output_tokens: tokens }),
})

const CODEX_FEATURES = ['hooks', 'plugins', 'apps', 'shell_tool', 'multi_agent']

const codex: Recipe = {
  args: ({ cwd, system, id }) => [
    'exec',
    '--json',
    '--skip-git-repo-check',
    '--ephemeral',
    '--sandbox=read-only',
    ...[
      ...CODEX_FEATURES.map((feature) => `features.${feature}=false`),
      'web_search="disabled"',
      'skills.bundled.enabled=false',
      'skills.include_instructions=false',
      `model_instructions_file=${JSON.stringify(instructionsFile(cwd, system))}`,
    ].flatMap((setting) => ['-c', setting]),
    ...(id ? [`--model=${id}`] : []),
    '-',
  ],
  read: (stdout, id) => {
    const usage = lastEvent(stdout, codexUsage)?.usage
    if (!usage) return { error: lastEvent(stdout, codexFailure)?.error.message, cost: NO_COST }
    const { input_tokens: inputTokens, output_tokens: outputTokens } = usage
    const cost = { inputTokens, outputTokens, usd: priceOf(id, inputTokens, outputTokens) }
    return { text: lastEvent(stdout, codexMessage)?.item.text ?? '', cost }
  },
}

export const RECIPES = { claude, codex }
