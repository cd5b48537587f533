import { Refusal } from '#shared/errors.ts'
import { loginModelPrefixes } from '#core/foundation/clients/names.ts'
import { isLocalModel, resolveModel } from '#core/foundation/clients/model-names.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import { Budget } from './budget.ts'
import { endpointOf } from './endpoints.ts'
import { masked, maskOf } from './masked.ts'
import type { Calls, Model } from './model.ts'
import { programModel } from './program.ts'

export const budgetFor = (ctx: Context, maxCostUsd?: number): Budget =>
  new Budget(maxCostUsd ?? readSettings(ctx).maxCostUsd)

/** Refuses at once what no call could get past, such as a missing key. */
function callsOf(ctx: Context, budget: Budget, name: string): Calls {
  const { client, vendor, id } = resolveModel(ctx.env, name)
  if (client) return programModel(ctx, budget, { name, client, id })
  if (!vendor || !id) throw new Refusal('error.modelUnknown', { model: name, clients: loginModelPrefixes() })
  const endpoint = endpointOf(ctx, vendor, name)
  let loading: Promise<Calls> | undefined
  // Loaded on the first call, because most runs of the command line never need the SDK.
  const load = () =>
    (loading ??= import('./api.ts').then(({ apiModel }) => apiModel(ctx, budget, { name, id, endpoint })))
  return {
    ask: async (request) => (await load()).ask(request),
    act: async (request) => (await load()).act(request),
  }
}

/** The model that was named, else the one in the settings. This is the only way to a model, and it masks secrets. */
export function chooseModel(ctx: Context, budget: Budget, named?: string): Model | undefined {
  const name = named?.trim() || readSettings(ctx).testModel
  if (!name) return undefined
  const hide: Model['hide'] = (text, path) => maskOf(ctx).hide(text, path)
  return { name, hide, ...masked(ctx, callsOf(ctx, budget, name)) }
}

/**
 * The judge that the user chose, else the command's own model. A key alone never brings in another vendor, and
 * naming a local model keeps the command local unless a judge is named too.
 */
export function judgeName(
  ctx: Context,
  { judge, model }: { judge?: string; model?: string },
): string | undefined {
  const { judgeModel, testModel } = readSettings(ctx)
  const isOverruled =
    model && judgeModel && isLocalModel(ctx.env, model) && !isLocalModel(ctx.env, judgeModel)
  return judge || (isOverruled ? model : judgeModel) || model || testModel || undefined
}
