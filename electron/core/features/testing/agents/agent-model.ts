import { Refusal } from '#shared/errors.ts'
import type { TestAgent } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hasChosenAgent, readSettings } from '#core/foundation/context/settings.ts'
import { parseModelName, routeOf, type Route } from '#core/foundation/vendors/model-names.ts'

/** Whose models each agent runs. The first is the prefix that passes it any name. Cursor resells several vendors'. */
const SERVED: Record<TestAgent, [Route, ...Route[]]> = {
  'claude-code': ['claude', 'anthropic'],
  codex: ['codex', 'openai'],
  cursor: ['openai', 'anthropic', 'deepseek', 'claude', 'codex'],
}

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
  const [route, { id }] = [routeOf(ctx.env, model), parseModelName(model)]
  const wasChosen = named !== undefined || hasChosenAgent(ctx)
  if (!wasChosen && !model && testModel && !SERVED[agent].some((own) => own === routeOf(ctx.env, testModel)))
    throw new Refusal('behavior.agentNotChosen', { agent, model: testModel })
  // `claude` or `codex` alone names no model, and leaves a chosen agent its own.
  const isFine = !model || !route || SERVED[agent].includes(route) || (!id && wasChosen)
  if (isFine) return { agent, id: id || undefined }
  throw new Refusal('behavior.otherVendor', { agent, model, passed: `${SERVED[agent][0]}:${id || 'NAME'}` })
}
