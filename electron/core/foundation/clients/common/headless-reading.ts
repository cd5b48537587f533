// What the readers of each agent's output have in common.
import { basename } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import type { Cost } from '#shared/model/testing.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { shellAccess } from '#core/foundation/shell/access.ts'
import type { Fields } from '#core/foundation/transcripts/json.ts'
import { fileAccess, type Access } from '#core/foundation/transcripts/skill-files.ts'
import { listPrice } from '#core/foundation/vendors/prices.ts'
import { parseVendorModel } from '#core/foundation/vendors/vendor-names.ts'

export interface AgentOutput {
  /** The client's id. */
  agent: string
  /** The last thing that it said. */
  output: string
  /** Every call in order, refused ones too. The common tools go by Claude Code's names. */
  tools: string[]
  /** Only those that loaded. */
  skillsUsed: string[]
  model: string | null
  cost: Cost
  seconds: number | null
  turns: number
  ended: 'done' | 'turn-cap' | 'time-cap' | 'cost-cap' | 'error'
  error: Message | null
  /** The output is a final result alone, so empty `tools` and `skillsUsed` say nothing. */
  isSummary?: boolean
  /** A command never ran: it lacked consent, or the sandbox would not start. */
  blocked?: 'refused' | 'sandbox'
}

export interface OutputFormat {
  recognises: (record: Fields) => boolean
  /** Other clients' records pass for its own too, so it is asked last. */
  isLoose?: true
  read: (records: Fields[]) => AgentOutput
  /** For the self-test: a run that loads the skill `sample` and says "done". The last record ends it. */
  sample: object[]
}

export const SAMPLE_SKILL_FILE = '/work/skills/sample/SKILL.md'

type Ending = Pick<AgentOutput, 'ended' | 'error'>

export const DONE: Ending = { ended: 'done', error: null }
export const UNFINISHED: Ending = { ended: 'error', error: message('headless.unfinished') }
export const CUT_SHORT: Ending = { ended: 'error', error: message('headless.cutShort') }

/** What a sandbox prints, in place of a command's output, when it cannot start. A command that it denies has run. */
const SANDBOX_FAILURE =
  /^(?:Exit code \d+\s+)?(?:bwrap: |sandbox-exec: |windows sandbox|thread '.*' .*panicked at \S*sandbox|.*sandbox\b.*(?:is unavailable|not (?:available|supported)|failed to (?:start|init)))/i

export const isSandboxFailure = (output = ''): boolean =>
  SANDBOX_FAILURE.test(output.trimStart().slice(0, 500))

export const failed = (cause: string): Ending => ({
  ended: 'error',
  error: message('headless.failed', { cause: clip(cause.trim(), 1000) }),
})

export const capped = (ended: 'turn-cap' | 'time-cap' | 'cost-cap'): Ending => ({
  ended,
  error: message(`headless.${ended}`),
})

export const sum = (values: unknown[]): number =>
  values.reduce<number>((total, value) => total + (typeof value === 'number' ? value : 0), 0)

export const secondsOf = (ms: unknown): number | null => (typeof ms === 'number' ? ms / 1000 : null)

/** If an agent reported no tokens, its cost is unknown and not zero. */
export const pricedCost = (model: string | null, inputTokens: number, outputTokens: number): Cost => ({
  inputTokens,
  outputTokens,
  usd:
    model && inputTokens + outputTokens > 0
      ? listPrice(parseVendorModel(model), inputTokens, outputTokens)
      : null,
})

const COMMON_TOOLS: Record<string, string[]> = {
  Bash: ['command_execution', 'shell', 'run_shell_command', 'bash'],
  Read: ['read', 'read_file'],
  Write: ['write', 'write_file'],
  Edit: ['edit', 'replace'],
  Glob: ['glob'],
  Grep: ['grep', 'grep_search'],
  Skill: ['skill', 'activate_skill'],
  WebSearch: ['web_search', 'webSearch', 'google_web_search', 'websearch'],
}

/** One name for each common tool, so that a case's checks hold for any agent. */
export const toolName = (own: string): string =>
  Object.entries(COMMON_TOOLS).find(([, names]) => names.includes(own))?.[0] ?? own

/** Only a skill folder's name is wanted, so any place will do. */
const ANYWHERE = { home: '/home', cwd: '/work' }

const namesOf = (accesses: Access[]): string[] =>
  accesses.filter(({ kind }) => kind === 'read').map(({ path }) => basename(path))

export const skillsReadAt = (file: string | undefined): string[] =>
  namesOf(fileAccess('read', file ?? '', ANYWHERE))

export const skillsReadBy = (script: string | undefined): string[] =>
  namesOf(shellAccess(script ?? '', ANYWHERE))
