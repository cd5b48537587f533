import type { ModelProgram } from '../common/model-program.ts'
import { modelOption } from '../common/recipe.ts'
import { isAnswerCut } from './headless-output.ts'
import { offlineVariables, recipe } from './recipe.ts'

export const program: ModelProgram = {
  command: recipe.command,
  server: recipe.server,
  start: ({ env }, { instructions, id, maxUsd }) => ({
    env: {
      ...offlineVariables(env),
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
      `--system-prompt-file=${instructions}`,
      `--max-budget-usd=${maxUsd}`,
      ...modelOption(id),
    ],
  }),
  isAnswerCut,
}
