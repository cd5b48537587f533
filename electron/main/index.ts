import { join } from 'node:path'
import { app, nativeTheme, utilityProcess } from 'electron'
import { EVENT_CHANNEL, type Appearance, type ShellEvent } from '#shared/ipc.ts'
import { languageOf, translate, type UiKey } from '#shared/ui-strings.ts'
import { CoreProcess } from '../host/core-process.ts'
import { releaseMemory } from '../host/idle-memory.ts'
import { StoredValue } from '../host/stored-value.ts'
import { dataFile } from './data-file.ts'
import { takeLoginEnvironment } from './login-environment.ts'
import { offerTextMenu, setMenuBar } from './menus.ts'
import { answerRequests } from './requests.ts'
import { lockDown } from './security.ts'
import { openWindow } from './window.ts'

function forkCore() {
  // In a package the core runs from the real files beside the archive, since it names them to other programs.
  const entry = join(app.getAppPath().replace(/\.asar$/, '$&.unpacked'), 'out', 'main', 'core-host.cjs')
  return utilityProcess.fork(entry, [], { serviceName: 'Skills Manager core' })
}

function start(): void {
  // A copy of the settings, so that the first frame has the right colours before the library is open.
  const appearance = new StoredValue<Appearance>(dataFile('appearance'), {
    language: languageOf(app.getLocale()),
    theme: 'system',
  })
  const t = (key: UiKey) => translate(appearance.value.language, key)
  const emit = (event: ShellEvent) => {
    if (!window.isDestroyed()) window.webContents.send(EVENT_CHANNEL, event)
  }
  const applyAppearance = () => {
    nativeTheme.themeSource = appearance.value.theme
    setMenuBar(t, (action) => emit({ kind: 'action', action }))
  }

  const core = new CoreProcess(forkCore, emit, () => t('app.coreStopped'))
  lockDown()
  applyAppearance()
  const window = openWindow()
  offerTextMenu(window, t)
  answerRequests(window, core, (chosen) => {
    if (chosen.language === appearance.value.language && chosen.theme === appearance.value.theme) return
    void appearance.update(chosen)
    applyAppearance()
  })

  // Every answer passes through this process.
  releaseMemory(() => 'idle')
  window.on('focus', () => core.send({ kind: 'sweep' }))
  app.on('second-instance', () => {
    if (window.isDestroyed()) return
    if (window.isMinimized()) window.restore()
    window.show()
    window.focus()
  })
  app.on('window-all-closed', () => app.quit())
  app.once('will-quit', (event) => {
    event.preventDefault()
    void core.stop().finally(() => setImmediate(() => app.quit()))
  })
}

// For the window and the core. With V8's default, each keeps some 30 MB for new objects after one pass over the list.
// And each would let garbage grow to four times what it holds before collecting it.
app.commandLine.appendSwitch('js-flags', '--max-semi-space-size=2 --heap-growing-percent=20')
// The window loads nothing from the network, so Chromium needs no process for that.
app.commandLine.appendSwitch('enable-features', 'NetworkServiceInProcess2')

// The lock and the data folder are named after `productName`. The name `skills-manager` belongs to another app.
if (!app.requestSingleInstanceLock()) app.quit()
else void Promise.all([app.whenReady(), process.platform === 'darwin' && takeLoginEnvironment()]).then(start)
