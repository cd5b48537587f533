import { join, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import { app, session } from 'electron'

export const rendererFolder = () => join(app.getAppPath(), 'out', 'renderer')

export function isOwnFile(url: string): boolean {
  try {
    return fileURLToPath(url).startsWith(rendererFolder() + sep)
  } catch {
    return false
  }
}

/** The window shows text that strangers wrote, so it may load its own files and do nothing else. */
export function lockDown(): void {
  const { defaultSession } = session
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
