import { readFile } from 'node:fs/promises'
import { extname, join } from 'node:path'
import { app, protocol, session } from 'electron'

// The page has a scheme of its own, so that a package can take away the extra rights of `file:`.
const SCHEME = 'app'
const ORIGIN = `${SCHEME}://window`
const TYPES: Record<string, string> = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' }

export const PAGE_URL = `${ORIGIN}/index.html`

export const isOwnFile = (url: string): boolean => url.startsWith(`${ORIGIN}/`)

// Electron takes this only before the app is ready.
protocol.registerSchemesAsPrivileged([
  { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
])

async function serveOwnFile({ url }: Request): Promise<Response> {
  // Parsing resolves `..` and decodes nothing, so the path stays inside the folder.
  const file = join(app.getAppPath(), 'out', 'renderer', new URL(url).pathname)
  const headers = { 'content-type': TYPES[extname(file)] ?? 'application/octet-stream' }
  return new Response(await readFile(file), { headers })
}

/** The window shows text that strangers wrote, so it may load its own files and do nothing else. */
export function lockDown(): void {
  const { defaultSession } = session
  protocol.handle(SCHEME, serveOwnFile)
  defaultSession.setPermissionRequestHandler((_, __, decide) => decide(false))
  defaultSession.setPermissionCheckHandler(() => false)
  defaultSession.webRequest.onBeforeRequest(({ url }, decide) => decide({ cancel: !isOwnFile(url) }))
  // Chromium would download a dictionary for each language.
  defaultSession.setSpellCheckerEnabled(false)
  defaultSession.setSpellCheckerLanguages([])

  app.on('web-contents-created', (_, contents) => {
    contents.setWindowOpenHandler(() => ({ action: 'deny' }))
    contents.on('will-frame-navigate', (event) => event.preventDefault())
    contents.on('will-attach-webview', (event) => event.preventDefault())
  })
}
