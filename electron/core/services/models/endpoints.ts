import { Refusal } from '#shared/errors.ts'
import { KEY_VARIABLES, type KeyVendor } from '#shared/model/vendors.ts'
import { loginModelPrefixes } from '#core/foundation/clients/names.ts'
import type { Context } from '#core/foundation/context/context.ts'

export type ApiVendor = KeyVendor | 'ollama'

export interface Endpoint {
  vendor: ApiVendor
  baseURL: string
  apiKey: string | undefined
  /** Anthropic gateways take a bearer token in place of a key. */
  authToken: string | undefined
}

const OLLAMA_PORT = '11434'
const LOOPBACK_OF = new Map([
  ['0.0.0.0', '127.0.0.1'],
  ['[::]', '[::1]'],
])
const BASES: Record<ApiVendor, { variable: string; usual: string }> = {
  anthropic: { variable: 'ANTHROPIC_BASE_URL', usual: 'https://api.anthropic.com' },
  openai: { variable: 'OPENAI_BASE_URL', usual: 'https://api.openai.com/v1' },
  deepseek: { variable: 'DEEPSEEK_BASE_URL', usual: 'https://api.deepseek.com' },
  ollama: { variable: 'OLLAMA_HOST', usual: `http://127.0.0.1:${OLLAMA_PORT}` },
}

const apiKeyOf = ({ env, keys }: Context, vendor: KeyVendor): string | undefined =>
  env[KEY_VARIABLES[vendor]]?.trim() || keys[KEY_VARIABLES[vendor]]

function baseOf({ env }: Context, vendor: ApiVendor): string {
  const { variable, usual } = BASES[vendor]
  const given = env[variable]?.trim() || usual
  const isBareHost = vendor === 'ollama' && !given.includes('://')
  const url = URL.parse(isBareHost ? `http://${given.replace(/^:/, '127.0.0.1:')}` : given)
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new Refusal('error.modelBadUrl', { variable })
  if (isBareHost && !/:\d+\/?$/.test(given)) url.port = OLLAMA_PORT
  // OLLAMA_HOST also tells the server where to listen, so it often names every address of this machine.
  url.hostname = LOOPBACK_OF.get(url.hostname) ?? url.hostname
  const base = url.href.replace(/\/+$/, '')
  // These two variables usually name the server alone, as Claude Code and Ollama read them.
  const server = base.replace(/\/v1$/, '')
  return vendor === 'anthropic' ? `${server}/v1` : vendor === 'ollama' ? `${server}/api` : base
}

/** A server of the user's own may need no key, so only a vendor's own is refused without one. */
export function endpointOf(ctx: Context, vendor: ApiVendor, model: string): Endpoint {
  const baseURL = baseOf(ctx, vendor)
  if (vendor === 'ollama') return { vendor, baseURL, apiKey: undefined, authToken: undefined }
  const authToken = (vendor === 'anthropic' && ctx.env.ANTHROPIC_AUTH_TOKEN?.trim()) || undefined
  const apiKey = authToken ? undefined : apiKeyOf(ctx, vendor)
  if (!apiKey && !authToken && !ctx.env[BASES[vendor].variable])
    throw new Refusal('error.modelNoKey', {
      model,
      variable: KEY_VARIABLES[vendor],
      clients: loginModelPrefixes(),
    })
  return { vendor, baseURL, apiKey, authToken }
}
