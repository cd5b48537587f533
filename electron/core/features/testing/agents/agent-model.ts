import { Refusal } from '#shared/errors.ts'
import type { TestAgent } from '#shared/model/testing.ts'
import { resolveModel } from '#core/foundation/clients/model-names.ts'
import { requireClient } from '#core/foundation/clients/require-client.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hasChosenAgent, readSettings } from '#core/foundation/context/settings.ts'

/**
 * The agent to start, and the name of the model to give it, if any. An agent sends everything to its own vendor
 * whatever model it is told to use, so another vendor's model is refused before the agent starts. So is the default
 * agent, if the user has chosen only another vendor's model.
 */
export function chooseAgent(
  ctx: Context,
  { agent: named, model = '' }: { agent?: TestAgent; model?: string },
): { agent: TestAgent; id: string | undefined } {
  const { testAgent, testModel } = readSettings(ctx)
  const agent = named ?? testAgent
  const { tests, model: own } = requireClient('tests', agent)
  const serves = (name: string): boolean =>
    tests.vendors.some((each) => each === resolveModel(ctx.env, name).vendor)
  const { vendor, id } = resolveModel(ctx.env, model)
  const wasChosen = named !== undefined || hasChosenAgent(ctx)
  if (!wasChosen && !model && testModel && !serves(testModel))
    throw new Refusal('behavior.agentNotChosen', { agent, model: testModel })
  // A client's prefix alone names no model, and leaves a chosen agent its own.
  if (!model || !vendor || serves(model) || (!id && wasChosen)) return { agent, id: id || undefined }
  const passed = `${own?.prefix ?? tests.vendors[0]}:${id || 'NAME'}`
  throw new Refusal('behavior.otherVendor', { agent, model, passed })
}
