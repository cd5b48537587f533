import { once } from 'node:events'
import { request, type IncomingMessage } from 'node:http'
import { text } from 'node:stream/consumers'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { WebSocket } from 'ws'
import { MAX_REQUEST_BYTES, PROTOCOL, ROUTES } from '#shared/serve.ts'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'
import { served } from '#support/serve.ts'
import { startWeb } from '#support/web.ts'

const home = new Home()
const cli = cliFor(home, { DISPLAY: undefined })
let server: Awaited<ReturnType<typeof served>>

beforeAll(async () => void (server = await served(cli.start('serve'))))
afterAll(() => server.stop())

async function send(method: string, path: string, headers: Record<string, string> = {}) {
  const sent = request({ host: '127.0.0.1', port: server.port, method, path, headers, agent: false }).end()
  const [response] = (await once(sent, 'response')) as [IncomingMessage]
  return { status: response.statusCode, headers: response.headers, body: await text(response) }
}

const openSocket = (secret: string | undefined, headers = {}) =>
  new WebSocket(`ws://127.0.0.1:${server.port}${ROUTES.socket}`, secret ? [PROTOCOL, secret] : [], {
    headers,
  })

/** How a socket and a plain request are answered. */
async function statuses(secret: string | undefined, headers: Record<string, string> = {}) {
  const socket = openSocket(secret, headers)
  const upgraded = await new Promise((resolve) => {
    socket
      .on('open', () => resolve(101))
      .on('unexpected-response', (_, { statusCode }) => resolve(statusCode))
  })
  socket.on('error', () => {}).terminate()
  const posted = await send('POST', `${ROUTES.dropped}?name=a.zip`, {
    ...headers,
    ...(secret && { authorization: `Bearer ${secret}` }),
  })
  return [upgraded, posted.status]
}

async function openTab() {
  const socket = openSocket(server.secret)
  const events: unknown[] = []
  const replies = new Map<number, (reply: unknown) => void>()
  socket.on('message', (data: Buffer) => {
    const received = JSON.parse(data.toString())
    events.push(received)
    replies.get(received.id)?.(received.failure ?? received.result)
  })
  await once(socket, 'open')
  const ask = (name: string, input: unknown) =>
    new Promise((resolve) => {
      socket.send(JSON.stringify({ id: replies.size, name, input }))
      replies.set(replies.size, resolve)
    })
  return { socket, ask, events }
}

test('it refuses no secret, a wrong secret, a foreign Origin and a foreign Host', async () => {
  const { secret, origin, port } = server
  expect(await statuses(secret, { origin })).toEqual([101, 200])
  expect(await statuses(undefined, { origin })).toEqual([401, 401])
  expect(await statuses(`${secret.slice(1)}x`, { origin })).toEqual([401, 401])
  expect((await send('POST', `${ROUTES.dropped}?name=a.zip`)).status).toBe(401)
  for (const foreign of ['https://example.test', 'http://127.0.0.1:1', 'null'])
    expect(await statuses(secret, { origin: foreign }), foreign).toEqual([403, 403])
  for (const host of [`example.test:${port}`, `localhost.example.test:${port}`]) {
    expect(await statuses(secret, { host, origin: `http://${host}` }), host).toEqual([403, 403])
    expect((await send('GET', '/', { host })).status).toBe(403)
  }
  // As after `ssh -L 9000:127.0.0.1:PORT`.
  expect(await statuses(secret, { host: 'localhost:9000', origin: 'http://localhost:9000' })).toEqual([
    101, 200,
  ])
  expect(server.errors()).not.toContain(secret)
})

test('the page keeps its policy, cannot be framed, sets no cookie, and no other file is served', async () => {
  const { body, headers } = await send('GET', '/')
  expect(body).toMatch(/default-src \S+none\S+; connect-src 'self'; script-src \S+self\S+;/)
  expect(headers['content-security-policy']).toBe("frame-ancestors 'none'")
  expect(headers['set-cookie']).toBeUndefined()
  const [script = ''] = /\/assets\/[\w-]+\.js/.exec(body) ?? []
  expect((await send('GET', script)).headers['content-type']).toBe('text/javascript')
  for (const up of ['../', '..%2f', '%2e%2e/', '..\\'])
    expect((await send('GET', `/assets/${up.repeat(3)}scripts/demo.js`)).status, up).toBe(404)
})

test('a request that is too large or unknown is refused, and the server carries on', async () => {
  const headers = { authorization: `Bearer ${server.secret}`, 'content-length': `${MAX_REQUEST_BYTES + 1}` }
  expect((await send('POST', `${ROUTES.dropped}?name=a.zip`, headers)).status).toBe(413)
  expect((await send('GET', '//')).status).toBe(400)
  const { socket, ask } = await openTab()
  expect(JSON.stringify(await ask('constructor', null))).toContain('unknown request')
  socket.send(Buffer.alloc(MAX_REQUEST_BYTES + 1))
  expect((await once(socket, 'close'))[0]).toBe(1009)
  expect((await send('GET', '/')).status).toBe(200)
})

test('one tab’s questions do not make the answers of another out of date', async () => {
  const tabs = [await openTab(), await openTab()]
  const outdated = async () => {
    for (const [index, { ask }] of tabs.entries())
      await ask('call', { id: `${index}`, name: 'presets.list', input: {} })
    return Promise.all(tabs.map(({ ask }, index) => ask('outdated', [`${index}`])))
  }
  // The core starts to record what it reads a moment after it opens.
  await expect.poll(outdated, { timeout: 20_000 }).toEqual([[], []])
})

test('jobs that never end hold up no other request, and can be cancelled', async () => {
  const web = await startWeb()
  web.forced.github = 'silence'
  const { ask } = await openTab()
  // More than a browser has connections for.
  const ids = Array.from({ length: 7 }, (_, index) => `job-${index}`)
  const jobs = ids.map((id) =>
    ask('call', {
      id,
      name: 'skills.inspectSource',
      input: { source: `${web.env.GITHUB_API_URL}/a/${id}.git` },
    }),
  )
  expect(await ask('call', { id: 'quick', name: 'presets.list', input: {} })).toMatchObject({ json: '[]' })
  for (const id of ids) await ask('cancel', id)
  expect(await Promise.all(jobs)).toMatchObject(
    ids.map(() => ({ failure: { said: { code: 'error.cancelled' } } })),
  )
  await web.close()
})

test('a tab that is reloaded during a job still sees it, and can stop it', async () => {
  const web = await startWeb()
  web.forced.github = 'silence'
  const before = await openTab()
  const input = { source: `${web.env.GITHUB_API_URL}/a/left.git` }
  void before.ask('call', { id: 'left', name: 'skills.inspectSource', input })
  const progress = { stage: 'fetching', done: 0, total: 1 }
  const hears = ({ events }: typeof before, kind: string, heard: unknown) =>
    expect.poll(() => events, { timeout: 20_000 }).toContainEqual({ kind, id: 'left', progress: heard })
  await hears(before, 'progress', progress)
  before.socket.close()
  const after = await openTab()
  await hears(after, 'leftJob', progress)
  await after.ask('cancel', 'left')
  await hears(after, 'leftJob', null)
  await web.close()
})

test('it says that a port is taken, and does not start for an agent', () => {
  expect(cli.run('serve', '--port', server.port)).toMatchObject({
    code: 1,
    err: expect.stringContaining(`Port ${server.port} is in use`),
  })
  expect(cliFor(home, { AI_AGENT: '1' }).run('serve')).toMatchObject({
    code: 1,
    out: '',
    err: expect.stringContaining('only a person'),
  })
})
