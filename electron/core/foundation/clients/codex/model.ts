import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { ModelProgram } from '../common/model-program.ts'
import { recipe } from './recipe.ts'

const UNUSED_FEATURES = [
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
  'unbounded_connection_retries',
]
const SETTINGS = [
  ...UNUSED_FEATURES.map((feature) => `features.${feature}=false`),
  'agents.enabled=false',
  'include_permissions_instructions=false',
  'skills.include_instructions=false',
  'tools.update_plan.enabled=false',
  'tools.experimental_request_user_input.enabled=false',
]

export const program: ModelProgram = {
  command: recipe.command,
  server: recipe.server,
  // As for a test run, it keeps the login and nothing else of the user's.
  start(ctx, { cwd, instructions, id, maxUsd }) {
    const config = join(cwd, 'config')
    mkdirSync(config)
    const setup = {
      work: cwd,
      temp: cwd,
      config,
      model: id,
      maxTurns: 1,
      maxCostUsd: maxUsd,
      limits: { open: [], closed: [], closedIn: () => [] },
    }
    const { args, env } = recipe.start(ctx, setup)
    const settings = [...SETTINGS, `model_instructions_file=${JSON.stringify(instructions)}`]
    // No setting takes its patch tool away, so the sandbox refuses every patch.
    return {
      args: [...args, '--sandbox=read-only', ...settings.map((setting) => `--config=${setting}`)],
      env,
    }
  },
}
