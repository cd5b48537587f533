import { Refusal } from '#shared/errors.ts'
import { KEY_VENDORS, type KeyVendor } from '#shared/model/vendors.ts'
import type { Context } from '../context.ts'
import { readSettings } from '../settings.ts'
import { Budget } from './budget.ts'
import { endpointOf, keyOf } from './endpoints.ts'
import type { Model } from './model.ts'
import { parseModelName, vendorOf } from './names.ts'
import { programModel } from './program.ts'

const USUAL_JUDGES: Record<KeyVendor, string> = {
  anthropic: 'claude-sonnet-5-5',
  openai: 'gpt-5.4',
  deepseek: 'deepseek-flash',
}

export const budgetFor = (ctx: Context, maxCostUsd?: number): Budget =>
  new Budget(maxCostUsd ?? readSettings(ctx).maxCostUsd)

/** Refuses at once what no call could get past, such as a missing key. */
function openModel(ctx: Context, budget: Budget, name: string): Model {
  const { route = ctx.env.OPENAI_BASE_URL ? 'openai' : undefined, id } = parseModelName(name)
  const vendor = vendorOf(name)
  if (route === 'claude' || route === 'codex')
    return { name, vendor, ...programModel(ctx, budget, { name, program: route, id }) }
  if (!route || !id) throw new Refusal('error.modelUnknown', { model: name })
  const endpoint = endpointOf(ctx, route, name)
  // Loaded on the first call, because most runs of the command line never need the SDK.
  const load = async () => (await import('./api.ts')).apiModel(ctx, budget, { name, id, endpoint })
  return {
    name,
    vendor,
    ask: async (request) => (await load()).ask(request),
    act: async (request) => (await load()).act(request),
  }
}

/** The model that was named, else the one in the settings. A key alone chooses none. */
export function chooseModel(ctx: Context, budget: Budget, name?: string): Model | undefined {
  const chosen = name?.trim() || readSettings(ctx).testModel
  return chosen ? openModel(ctx, budget, chosen) : undefined
}

/** Models favour their own vendor's answers, so unless a judge was named, it is not from the vendor `judged`. */
export function chooseJudge(
  ctx: Context,
  budget: Budget,
  name: string | undefined,
  judged: string | undefined,
): Model | undefined {
  const other = KEY_VENDORS.find((vendor) => judged && vendor !== judged && keyOf(ctx, vendor))
  return chooseModel(
    ctx,
    budget,
    name?.trim() || readSettings(ctx).judgeModel || (other && USUAL_JUDGES[other]),
  )
}
