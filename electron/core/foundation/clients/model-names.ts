import type { Environment } from '#core/foundation/disk/paths.ts'
import { isOnThisMachine } from '#core/foundation/network/http.ts'
import { listPrice } from '#core/foundation/vendors/prices.ts'
import { parseVendorModel, type VendorModel } from '#core/foundation/vendors/vendor-names.ts'
import { clientsWith, type ClientWith } from './registry.ts'

interface ModelName extends VendorModel {
  /** The logged-in client that runs the model, in place of the vendor's API. With an empty `id`, it picks the model. */
  client?: ClientWith<'model'>
}

function parseModelName(name: string): ModelName {
  const [prefix, ...rest] = name.split(':')
  const client = clientsWith('model').find(({ model }) => model.prefix === prefix)
  return client ? { client, vendor: client.model.vendor, id: rest.join(':') } : parseVendorModel(name)
}

/** A name of no known vendor goes to an OpenAI-compatible server only if that is on this machine. */
export function resolveModel(env: Environment, name: string): ModelName {
  const model = parseModelName(name)
  if (model.vendor || !isOnThisMachine(env.OPENAI_BASE_URL?.trim() ?? '')) return model
  return { ...model, vendor: 'openai' }
}

/** Served by Ollama, or by an OpenAI-compatible server on this machine. */
export function isLocalModel(env: Environment, name: string): boolean {
  const { client, vendor, id } = resolveModel(env, name)
  if (vendor === 'ollama') return !/[:-]cloud$/.test(id)
  return vendor === 'openai' && !client && isOnThisMachine(env.OPENAI_BASE_URL?.trim() ?? '')
}

/** `anthropic`, `openai`, `deepseek`, `ollama` or `unknown`. */
export const vendorOf = (name: string): string => parseModelName(name).vendor ?? 'unknown'

/** `null` if the price is unknown. */
export const priceOf = (name: string | null, inputTokens: number, outputTokens: number): number | null =>
  name === null ? null : listPrice(parseModelName(name), inputTokens, outputTokens)
