import { ROUTES } from '#shared/serve.ts'

// Storage belongs to one host and port, and lets a reload or a new tab carry on. The secret ends with its server.
const KEY = 'secret'

const known = new Set<string>()

/** Takes the secret from the end of a link. */
export function takeSecret(link: string): void {
  const secret = /#([\w-]+)$/.exec(link.trim())?.[1]
  if (secret) known.add(secret)
}

/** Takes it out of the address, so that it is not on screen, in a bookmark or behind the Back button. */
export function takeSecretFromAddress(): void {
  takeSecret(location.hash)
  history.replaceState(null, '', location.pathname)
}

async function proofOf(secret: string, challenge: string): Promise<string> {
  const utf8 = new TextEncoder()
  const key = await crypto.subtle.importKey(
    'raw',
    utf8.encode(secret),
    { name: 'HMAC', hash: 'SHA-256' },
    false,
    ['sign'],
  )
  const signature = await crypto.subtle.sign('HMAC', key, utf8.encode(challenge))
  return btoa(String.fromCharCode(...new Uint8Array(signature)))
}

/**
 * The secret that the server shows it has too. Once our server or its tunnel has stopped, any user of the machine can
 * take the port, so nothing is sent before this proof.
 */
export async function provenSecret(): Promise<{ secret: string } | { problem: 'stopped' | 'refused' }> {
  const challenge = crypto.randomUUID()
  const proof = await fetch(`${ROUTES.proof}?challenge=${challenge}`, { method: 'POST' })
    .then((response) => (response.ok ? response.text() : undefined))
    .catch(() => undefined)
  const stored = localStorage.getItem(KEY)
  if (stored) known.add(stored)
  for (const secret of known) {
    if (proof !== (await proofOf(secret, challenge))) continue
    localStorage.setItem(KEY, secret)
    return { secret }
  }
  // A reload would hand the storage to whoever has the port now.
  localStorage.removeItem(KEY)
  return { problem: proof === undefined ? 'stopped' : 'refused' }
}
