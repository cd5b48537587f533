import { expect, onTestFinished, test, vi } from 'vitest'
import { Job } from '#core/foundation/base/job.ts'
import { refusal, startCore } from '#support/core.ts'
import { startProxy, startWeb } from '#support/web.ts'
import { getJson } from './http.ts'

async function start() {
  const [web, proxy] = [await startWeb({ stars: { 'acme/skills': 7 } }), await startProxy()]
  for (const { close } of [web, proxy]) onTestFinished(close)
  const { context } = startCore()
  const withEnv = (env = {}) => ({ ...context, env: { ...context.env, ...env } })
  return { web, proxy, withEnv, url: `${web.env.GITHUB_API_URL}/repos/acme/skills` }
}

test.each(['HTTP_PROXY', 'http_proxy', 'ALL_PROXY'])(
  '%s is honoured, and NO_PROXY overrules it',
  async (name) => {
    const { proxy, withEnv, url } = await start()
    const env = { [name]: proxy.url.replace('http://', '') }
    expect(await getJson(withEnv(env), url)).toMatchObject({ body: { stargazers_count: 7 } })
    expect(await getJson(withEnv({ ...env, NO_PROXY: '127.0.0.1' }), url)).toMatchObject({ status: 200 })
    expect(proxy.hosts).toEqual([new URL(url).host])
  },
)

test('HTTPS_PROXY carries https, and only https', async () => {
  const { proxy, withEnv, url } = await start()
  const ctx = withEnv({ HTTPS_PROXY: proxy.url })
  await getJson(ctx, url)
  expect(proxy.hosts).toEqual([])
  // The stand-in speaks no TLS, so this gets as far as the tunnel.
  await expect(getJson(ctx, url.replace('http:', 'https:'))).rejects.toMatchObject(
    refusal('error.webUnreachable'),
  )
  expect(proxy.hosts).toEqual([new URL(url).host])
})

test('offline, only loopback is reached, through redirects too', async () => {
  const { web, proxy, withEnv, url } = await start()
  // The proxy keeps this name on loopback even if the guard fails.
  const outside = url.replace('127.0.0.1', 'github.invalid')
  const env = { HTTP_PROXY: proxy.url, NO_PROXY: '127.0.0.1' }
  web.forced['skills.sh'] = { status: 302, headers: { location: outside } }
  for (const address of [outside, web.env.SKILLS_API_URL])
    await expect(getJson(withEnv(env), address)).rejects.toMatchObject(refusal('error.webOffline'))
  expect(proxy.hosts).toEqual([])

  const online = withEnv({ ...env, SKILLS_MANAGER_OFFLINE: '' })
  expect(await getJson(online, web.env.SKILLS_API_URL)).toMatchObject({ body: { stargazers_count: 7 } })
})

test('a redirect loop ends, and an oversized reply is dropped', async () => {
  const { web, withEnv, url } = await start()
  web.forced.github = { status: 301, headers: { location: '/again' } }
  expect(await getJson(withEnv(), url)).toMatchObject({ status: 301 })
  expect(web.requests).toHaveLength(6)
  web.forced.github = { body: ['x'.repeat(3_000_000)] }
  expect(await getJson(withEnv(), url)).toMatchObject({ status: 200, body: undefined })
})

test('a server that never answers can be cancelled, and times out', async () => {
  const { web, withEnv, url } = await start()
  web.forced.github = 'silence'
  const cancel = new AbortController()
  const asking = getJson({ ...withEnv(), job: new Job({ signal: cancel.signal }) }, url)
  await vi.waitUntil(() => web.requests.length, { timeout: 10_000 })
  cancel.abort()
  await expect(asking).rejects.toMatchObject(refusal('error.cancelled'))
  await expect(getJson(withEnv(), url, 20)).rejects.toMatchObject(refusal('error.webUnreachable'))
})
