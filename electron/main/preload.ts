import { contextBridge, ipcRenderer, webFrame, webUtils } from 'electron'
import { EVENT_CHANNEL, REQUEST_CHANNEL, type Bridge, type ShellEvent } from '#shared/ipc.ts'

/** Smaller answers are collected young, and cost nothing to let go. */
const LARGE_CHARACTERS = 1e5
/** Only the whole list of a large library, or its graph, comes to this much. */
const WORTH_RELEASING_CHARACTERS = 3e6
const PAUSE_MS = 500

let received = 0
let releasing: ReturnType<typeof setTimeout> | undefined

/** Each answer is copied several times on its way in, and Chromium would keep that memory for half a minute. */
function releaseAfter(reply: { json?: string } | null | undefined): void {
  const length = reply?.json?.length ?? 0
  if (length < LARGE_CHARACTERS || (received += length) < WORTH_RELEASING_CHARACTERS) return
  clearTimeout(releasing)
  releasing = setTimeout(() => {
    received = 0
    webFrame.clearCache()
  }, PAUSE_MS)
}

const bridge: Bridge<{ file: File }> = {
  request: (name, input) => {
    const reply = ipcRenderer.invoke(REQUEST_CHANNEL, name, input)
    reply.then(releaseAfter, () => {})
    return reply
  },
  listen: (listener) => {
    ipcRenderer.on(EVENT_CHANNEL, (_, event: ShellEvent) => listener(event))
  },
  pathOf: ({ file }) => webUtils.getPathForFile(file),
}

contextBridge.exposeInMainWorld('bridge', bridge)
