import type { Dispatcher, RequestInit } from 'undici'
import { causeOf, Refusal } from '#shared/errors.ts'
import { parseJson } from '#shared/json.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'

const TIMEOUT_MS = 10_000
/** A download may take as long as it needs, if something arrives this often. */
const SILENCE_MS = 30_000
const MAX_REPLY_BYTES = 2_000_000
const MAX_REDIRECTS = 5
const REDIRECTS = new Set([301, 302, 303, 307, 308])

export type Caller = Pick<Context, 'env' | 'job'>

/** Headers such as `if-none-match`. */
type Conditions = Record<string, string> | undefined

export interface Reply {
  status: number
  header: (name: string) => string | undefined
  /** `undefined` if the reply is not JSON. */
  body: unknown
}

export const isLoopback = (host: string): boolean => /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(host)

export const isOnThisMachine = (url: string): boolean => isLoopback(URL.parse(url)?.hostname ?? '')

export const isOffline = (env: Environment): boolean => env.SKILLS_MANAGER_OFFLINE === '1'

export const mayReach = (env: Environment, url: string): boolean => !isOffline(env) || isOnThisMachine(url)

const variable = (env: Environment, name: string): string => env[name.toLowerCase()] || env[name] || ''

/** Never `undefined`, which would make undici read this process's own variables. */
function proxyFor(env: Environment, name: string): string {
  const given = variable(env, name) || variable(env, 'ALL_PROXY')
  if (!given) return ''
  // curl and git take a bare `host:port`, and `socks5h`, which is how undici treats `socks5`.
  const url = given.includes('://') ? given.replace(/^socks5h:/i, 'socks5:') : `http://${given}`
  return mayReach(env, url) ? url : ''
}

export const hostOf = (url: string): string => URL.parse(url)?.host ?? url

async function openDispatcher(env: Environment, signal: AbortSignal): Promise<Dispatcher> {
  // Loaded here, because most runs of the command line never need it.
  const { EnvHttpProxyAgent } = await import('undici')
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: proxyFor(env, 'HTTP_PROXY'),
    httpsProxy: proxyFor(env, 'HTTPS_PROXY'),
    noProxy: variable(env, 'NO_PROXY'),
    // The signal sets the time limit. A local model can take longer than undici's own five minutes.
    headersTimeout: 0,
  })
  // A request that still waits for its proxy does not notice the signal.
  signal.addEventListener('abort', () => void dispatcher.destroy(), { once: true })
  return dispatcher
}

/**
 * Lends a `fetch` for requests to the server at `address`. They may carry a key, so no redirect is followed. What is
 * meant for this machine never goes through a proxy, which could read it.
 */
export async function withFetch<Result>(
  { env }: Context,
  address: string,
  signal: AbortSignal,
  work: (fetch: typeof globalThis.fetch) => Promise<Result>,
): Promise<Result> {
  const { fetch } = await import('undici')
  const dispatcher = await openDispatcher(isOnThisMachine(address) ? {} : env, signal)
  const guarded = async (url: string, init?: RequestInit) => {
    if (!mayReach(env, url)) throw new Refusal('error.webOffline', { host: hostOf(url) })
    return fetch(url, { ...init, dispatcher, redirect: 'manual' })
  }
  try {
    return await work(guarded as unknown as typeof globalThis.fetch)
  } finally {
    await dispatcher.destroy()
  }
}

async function readJson(body: AsyncIterable<Buffer>): Promise<unknown> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of body) {
    size += chunk.length
    if (size > MAX_REPLY_BYTES) return undefined
    chunks.push(chunk)
  }
  return parseJson(new TextDecoder().decode(Buffer.concat(chunks)))
}

/** Follows redirects, and hands the last reply to `read`. It sends no credentials. */
async function get<Result>(
  { env, job }: Caller,
  address: string,
  {
    timeout,
    conditions,
    ...wanted
  }: { accept: string; range?: string; conditions?: Conditions; timeout: AbortSignal },
  read: (reply: Omit<Reply, 'body'>, body: AsyncIterable<Buffer>) => Promise<Result>,
): Promise<Result> {
  const signal = job.signal ? AbortSignal.any([job.signal, timeout]) : timeout
  let dispatcher: Dispatcher | undefined
  try {
    for (let url = address, redirects = 0; ; redirects++) {
      if (!mayReach(env, url)) throw new Refusal('error.webOffline', { host: hostOf(url) })
      const { request } = await import('undici')
      dispatcher ??= await openDispatcher(env, signal)
      const { statusCode, headers, body } = await request(url, {
        dispatcher,
        signal,
        headers: { ...wanted, ...conditions, 'user-agent': 'skills-manager' },
      })
      const header = (name: string): string | undefined => [headers[name]].flat()[0]
      const location = header('location')
      if (!location || !REDIRECTS.has(statusCode) || redirects === MAX_REDIRECTS)
        return await read({ status: statusCode, header }, body)
      await body.dump()
      url = new URL(location, url).href
    }
  } catch (error) {
    job.throwIfCancelled()
    if (error instanceof Refusal) throw error
    const cause = causeOf(timeout.aborted ? timeout.reason : error)
    throw new Refusal('error.webUnreachable', { host: hostOf(address), cause })
  } finally {
    await dispatcher?.destroy()
  }
}

/** Fetches JSON from the web. Never call it while holding the lock. */
export function getJson(ctx: Context, address: string, timeoutMs = TIMEOUT_MS): Promise<Reply> {
  const options = { accept: 'application/json', timeout: AbortSignal.timeout(timeoutMs) }
  return get(ctx, address, options, async (reply, body) => ({ ...reply, body: await readJson(body) }))
}

/**
 * Fetches a file, and stops once it is longer than `mostBytes`. `isWhole` is false unless the server ended it itself.
 * Given the `start` of the file, it asks only for the rest.
 */
export async function getBytes(
  caller: Caller,
  address: string,
  mostBytes: number,
  {
    onBytes,
    start = Buffer.alloc(0),
    conditions,
  }: { onBytes?: (count: number) => void; start?: Buffer; conditions?: Conditions },
): Promise<Omit<Reply, 'body'> & { bytes: Buffer; isWhole: boolean }> {
  const silence = new AbortController()
  const timer = setTimeout(() => silence.abort(new Error('timed out')), SILENCE_MS)
  const options = {
    accept: '*/*',
    conditions,
    timeout: silence.signal,
    ...(start.length > 0 && { range: `bytes=${start.length}-` }),
  }
  return get(caller, address, options, async ({ status, header }, body) => {
    // A server may ignore the range, and send all of the file.
    const chunks = status === 206 ? [start] : []
    // Without either header, a closed connection looks like the end.
    let [size, isWhole] = [
      chunks[0]?.length ?? 0,
      Boolean(header('content-length') ?? header('transfer-encoding')),
    ]
    try {
      for await (const chunk of body) {
        timer.refresh()
        chunks.push(chunk)
        size += chunk.length
        if (size > mostBytes) break
        onBytes?.(size)
      }
    } catch {
      caller.job.throwIfCancelled()
      isWhole = false
    }
    return { status, header, bytes: Buffer.concat(chunks), isWhole: isWhole && size <= mostBytes }
  }).finally(() => clearTimeout(timer))
}
