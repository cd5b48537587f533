import { Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { TestAgent } from '#shared/model/testing.ts'
import { resolveModel } from '#core/foundation/clients/model-names.ts'
import { clientsWith } from '#core/foundation/clients/registry.ts'
import { requireClient } from '#core/foundation/clients/require-client.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hasChosenAgent, readSettings } from '#core/foundation/context/settings.ts'
import { findProgram } from '#core/foundation/processes/find-program.ts'

interface Choice {
  agent?: TestAgent
  model?: string
}

const serves = (ctx: Context, agent: TestAgent, model: string): boolean =>
  requireClient('tests', agent).tests.vendors.some((each) => each === resolveModel(ctx.env, model).vendor)

/**
 * The agent to start. It sends everything to its own vendor, so the default agent is refused if the user has chosen
 * only another vendor's model.
 */
export function chooseAgent(ctx: Context, { agent, model }: Choice): TestAgent {
  const { testAgent, testModel } = readSettings(ctx)
  if (agent !== undefined || hasChosenAgent(ctx)) return requireClient('tests', agent ?? testAgent).id
  const chosen = model ?? testModel
  if (chosen && !serves(ctx, testAgent, chosen))
    throw new Refusal('behavior.agentNotChosen', { agent: testAgent, model: chosen })
  return testAgent
}

/**
 * For the plan of a real run. Where the user has chosen neither the agent nor its vendor, and has another agent that
 * they may mean, a person must agree.
 */
export async function defaultAgentNotice(ctx: Context, { agent, model }: Choice): Promise<Message[]> {
  const { testAgent, testModel } = readSettings(ctx)
  const named = model ?? testModel
  if (agent !== undefined || hasChosenAgent(ctx) || (named && serves(ctx, testAgent, named))) return []
  const others = clientsWith('tests').filter(({ id }) => id !== testAgent)
  const recipes = await Promise.all(others.map(({ tests }) => tests.load()))
  const hasOther = recipes.some(({ command }) => findProgram(command, ctx.env))
  return hasOther ? [message('behavior.defaultAgent', { agent: testAgent })] : []
}

/** For a command in which `model` is the agent's own model. `id` is the name to pass to the agent, if any. */
export function chooseAgentAndModel(ctx: Context, choice: Choice): { agent: TestAgent; id?: string } {
  const { model } = choice
  if (!model) return { agent: chooseAgent(ctx, choice) }
  const agent = choice.agent ?? readSettings(ctx).testAgent
  const { vendor, id } = resolveModel(ctx.env, model)
  // A client's prefix alone names no model, so a chosen agent keeps its own.
  const keepsOwn = !id && (choice.agent !== undefined || hasChosenAgent(ctx))
  if (!vendor || keepsOwn || serves(ctx, agent, model)) return { agent, id: id || undefined }
  const { tests, model: own } = requireClient('tests', agent)
  const passed = `${own?.prefix ?? tests.vendors[0]}:${id || 'NAME'}`
  throw new Refusal('behavior.otherVendor', { agent, model, passed })
}
