import { create } from 'zustand'
import type { Failure } from '#shared/errors.ts'
import type { Requester } from '#shared/ipc.ts'
import { message } from '#shared/messages.ts'
import { MAX_REQUEST_BYTES, PROTOCOL, ROUTES, type FromServer, type ServerRequests } from '#shared/serve.ts'
import { CallError } from '../data/call.ts'
import { t } from '../text/language.ts'
import { provenSecret } from './secret.ts'

const RETRY_MS = 1500

export const useConnection = create<{ state: 'starting' | 'open' | 'stopped' | 'refused'; port?: number }>(
  () => ({
    state: 'starting',
  }),
)

interface Waiting {
  name: keyof ServerRequests
  input: unknown
  text: string
  resolve: (result: never) => void
  reject: (error: unknown) => void
}

export type ServerEvent = Exclude<FromServer, { id: number }>

const waiting = new Map<number, Waiting>()
const listeners = new Set<(event: ServerEvent) => void>()
/** To a server that has proved itself. */
let link: { socket: WebSocket; secret: string } | undefined
let retry: number | undefined
let lastId = 0

export const listenToServer = (listener: (event: ServerEvent) => void) => void listeners.add(listener)

const failureFor = (cause: string): Failure => ({ said: message('error.unexpected', { cause }) })

export function assertFits(bytes: number): void {
  if (bytes > MAX_REQUEST_BYTES)
    throw new CallError(failureFor(t('browser.tooLarge', { megabytes: MAX_REQUEST_BYTES / 1e6 })))
}

/** While there is no connection, a request waits for one. */
export const ask: Requester<ServerRequests> = (name, input) =>
  new Promise((resolve, reject) => {
    const id = ++lastId
    const text = JSON.stringify({ id, name, input })
    assertFits(new Blob([text]).size)
    waiting.set(id, { name, input, text, resolve, reject })
    if (link?.socket.readyState === WebSocket.OPEN) link.socket.send(text)
  })

/** The latest text of each draft that the server has not yet written to its disk. */
export function unsentDrafts(): [key: string, text: string][] {
  const kept = [...waiting.values()]
    .filter(({ name }) => name === 'keepDraft')
    .map(({ input }) => input as ServerRequests['keepDraft']['input'])
  const latest = new Map(kept.map(({ key, draft }) => [key, draft]))
  return [...latest].flatMap(([key, draft]) => (draft ? [[key, draft.text]] : []))
}

export function post(route: string, body: Blob): Promise<Response> {
  if (!link) throw new CallError(failureFor(t('browser.lost')))
  return fetch(route, { method: 'POST', headers: { authorization: `Bearer ${link.secret}` }, body })
}

function receive(received: FromServer): void {
  if (received.kind === 'reply' || received.kind === 'failed') {
    const asked = waiting.get(received.id)
    waiting.delete(received.id)
    if (received.kind === 'reply') asked?.resolve(received.result as never)
    else asked?.reject(new CallError(received.failure))
    return
  }
  if (received.kind === 'hello') useConnection.setState({ state: 'open', port: received.port })
  for (const listener of listeners) listener(received)
}

/** A command may have run, so it is never sent twice. Every other request is safe to repeat. */
function failCalls(): void {
  for (const [id, { name, reject }] of waiting) {
    if (name !== 'call') continue
    waiting.delete(id)
    reject(new CallError(failureFor(t('browser.lost'))))
  }
}

function retryLater(state: 'stopped' | 'refused'): void {
  useConnection.setState({ state })
  clearTimeout(retry)
  retry = setTimeout(() => void connect(), RETRY_MS)
}

/** Resolves once this attempt has worked or failed. After a failure it keeps trying. */
export async function connect(): Promise<void> {
  if (link) return
  const proven = await provenSecret()
  if (link) return
  if ('problem' in proven) return retryLater(proven.problem)
  const socket = new WebSocket(`ws://${location.host}${ROUTES.socket}`, [PROTOCOL, proven.secret])
  link = { socket, secret: proven.secret }
  socket.addEventListener('open', () => {
    for (const { text } of waiting.values()) socket.send(text)
    socket.addEventListener('close', failCalls)
  })
  socket.addEventListener('message', ({ data }) => receive(JSON.parse(data as string) as FromServer))
  socket.addEventListener('close', () => {
    link = undefined
    retryLater('stopped')
  })
  await new Promise((resolve) =>
    ['message', 'close'].forEach((event) => socket.addEventListener(event, resolve)),
  )
}
