import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer, STATUS_CODES, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { buffer } from 'node:stream/consumers'
import { WebSocketServer } from 'ws'
import { Refusal, toFailure } from '#shared/errors.ts'
import { isArchiveName, MAX_REQUEST_BYTES, PROTOCOL, ROUTES } from '#shared/serve.ts'
import { isAgentShell } from '#core/foundation/clients/caller.ts'
import { errorCode } from '#core/foundation/disk/locate.ts'
import { resolvePaths } from '#core/kernel/skills/location.ts'
import { hasSecret, isForeign, proofOf } from './access.ts'
import { keepDropped } from './dropped-files.ts'
import { pageFile } from './page-files.ts'
import { Tabs } from './tabs.ts'

/** The rest of the content security policy is in the page, where this part would have no effect. */
const HEADERS = new Map([
  ['content-security-policy', "frame-ancestors 'none'"],
  ['cross-origin-opener-policy', 'same-origin'],
  ['cross-origin-resource-policy', 'same-origin'],
  ['referrer-policy', 'same-origin'],
  ['x-content-type-options', 'nosniff'],
  ['cache-control', 'no-store'],
  ['content-type', 'text/plain; charset=utf-8'],
])

const ONLY_LOOPBACK = 'Skills Manager answers only its own page, at 127.0.0.1 or localhost.'

async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening')
  } catch (error) {
    if (errorCode(error) === 'EADDRINUSE') throw new Refusal('error.portTaken', { port })
    if (errorCode(error) === 'EACCES') throw new Refusal('error.portNotAllowed', { port })
    throw error
  }
  return (server.address() as AddressInfo).port
}

/** Serves the app's page to a browser. Port 0 is any free one. */
export async function startServer(programs: string, wantedPort: number) {
  // Whoever has the link can do all that a person can.
  if (isAgentShell(process.env)) throw new Refusal('error.serveByAgent')
  const paths = resolvePaths(process.env)
  const secret = randomBytes(24).toString('base64url')
  const server = createServer()
  const port = await listen(server, wantedPort)
  const tabs = new Tabs(programs, paths)

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const end = (status: number, text = STATUS_CODES[status]) => response.writeHead(status).end(text)
    if (isForeign(request)) return end(403, ONLY_LOOPBACK)
    const url = URL.parse(request.url ?? '', 'http://localhost')
    if (!url) return end(400)
    const { pathname, searchParams } = url
    if (request.method === 'GET') {
      const file = await pageFile(programs, pathname).catch(() => undefined)
      if (!file) return end(404)
      if (file.lasts) response.setHeader('cache-control', 'max-age=31536000, immutable')
      return response.setHeader('content-type', file.type).end(file.content)
    }
    if (pathname === ROUTES.proof) return end(200, proofOf(secret, searchParams.get('challenge') ?? ''))
    if (!hasSecret(request, secret)) return end(401)
    const name = searchParams.get('name') ?? ''
    if (pathname !== ROUTES.dropped || !isArchiveName(name)) return end(404)
    // Node reads no more than the stated length, and a body that states none is refused.
    if (!(Number(request.headers['content-length']) <= MAX_REQUEST_BYTES)) return end(413)
    return end(200, keepDropped(paths.dropped, name, await buffer(request)))
  }

  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    response.setHeaders(HEADERS)
    answer(request, response).catch((error: unknown) =>
      response.writeHead(500).end(JSON.stringify(toFailure(error))),
    )
  })

  // One socket carries a tab's requests in order. Over HTTP, six long jobs would use up a browser's connections.
  const sockets = new WebSocketServer({
    noServer: true,
    path: ROUTES.socket,
    maxPayload: MAX_REQUEST_BYTES,
    handleProtocols: () => PROTOCOL,
    verifyClient: ({ req }, decide) =>
      isForeign(req) ? decide(false, 403) : decide(hasSecret(req, secret), 401),
  })
  server.on('upgrade', (request, socket, head) =>
    sockets.handleUpgrade(request, socket, head, (opened) => tabs.add(opened, port)),
  )

  return {
    port,
    // A browser sends what follows `#` to no server, so it reaches no log and no Referer.
    link: `http://127.0.0.1:${port}/#${secret}`,
    stop(): Promise<void> {
      sockets.close()
      server.close().closeAllConnections()
      return tabs.close()
    },
  }
}
