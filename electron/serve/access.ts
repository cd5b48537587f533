import { createHmac, hash, timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import { PROTOCOL } from '#shared/serve.ts'

/** Any port, because `ssh -L` or an editor may forward another one. */
const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?$/i

/** A site that points its own name at 127.0.0.1 fails the check of Host. Any other page fails that of Origin. */
export const isForeign = ({ headers: { host = '', origin } }: IncomingMessage): boolean =>
  !LOOPBACK_HOST.test(host) || (origin !== undefined && origin !== `http://${host.toLowerCase()}`)

/** It is never a cookie, which a browser would also send to the servers on every other port. */
export function hasSecret({ headers }: IncomingMessage, secret: string): boolean {
  const [first, second] = headers['sec-websocket-protocol']?.split(/\s*,\s*/) ?? []
  const given = first === PROTOCOL ? second : headers.authorization?.replace(/^Bearer /, '')
  return timingSafeEqual(hash('sha256', given ?? '', 'buffer'), hash('sha256', secret, 'buffer'))
}

/** Shows a page that this server has its secret, without giving the secret away. */
export const proofOf = (secret: string, challenge: string): string =>
  createHmac('sha256', secret).update(challenge).digest('base64')
