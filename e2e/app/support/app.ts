import { execFile, execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import {
  _electron,
  test as base,
  expect,
  type ElectronApplication,
  type Locator,
  type Page,
} from '@playwright/test'
import { openCore } from '#core/index.ts'
import type { AppAction } from '#shared/ipc.ts'
import type { FrontEnd } from '#shared/model/plan.ts'
import { Home } from '#support/home.ts'
import { startWeb } from '#support/web.ts'
import { sandboxArguments } from '../../../bin/runtime.cjs'

const ROOT = fileURLToPath(new URL('../../..', import.meta.url))
const ELECTRON = process.env.SKILLS_MANAGER_TEST_ELECTRON ?? ''

/** The built app on real Electron, driven as a person would. Only the system's own dialogs are stood in for. */
export class App {
  readonly home: Home
  /** Uncaught errors and console errors, which include whatever the content security policy blocks. */
  readonly errors: string[] = []
  electron!: ElectronApplication
  page!: Page

  constructor(home: Home) {
    this.home = home
  }

  get #arguments() {
    // Only on Linux does Electron's data folder follow HOME.
    const data = process.platform === 'linux' ? [] : [`--user-data-dir=${this.home.path('app-data')}`]
    return [...sandboxArguments(), ...data, ROOT]
  }

  /** Resolves once that second process has ended by itself. */
  async launchAgain() {
    await promisify(execFile)(ELECTRON, this.#arguments, { env: this.home.env, timeout: 60_000 })
  }

  async start(env: Record<string, string> = {}) {
    this.electron = await _electron.launch({
      executablePath: ELECTRON,
      args: this.#arguments,
      env: { ...this.home.env, ...env },
    })
    this.drive(await this.electron.firstWindow())
    await this.page.getByRole('main').waitFor()
    return this.page
  }

  /** The page that the steps below act on: the window, or a browser's tab. */
  drive(page: Page) {
    this.page = page
    page.setDefaultTimeout(15_000)
    page.on('pageerror', (error) => this.errors.push(error.message))
    page.on('console', (message) => message.type() === 'error' && this.errors.push(message.text()))
  }

  /** `cluttered` adds the mess that `npm run demo` opens with. */
  async startDemo({ cluttered = false, env = {} } = {}) {
    const demo = { SKILLS_MANAGER_DEMO: '1' }
    for (const script of cluttered ? ['seed', 'clutter'] : ['seed'])
      execFileSync(ELECTRON, [`scripts/demo/${script}.ts`], {
        cwd: ROOT,
        env: { ...this.home.env, ...demo, ELECTRON_RUN_AS_NODE: '1' },
      })
    return this.start({ ...demo, ...env })
  }

  /** Starts past the first launch, with these skills (name and body) in the library and Claude Code installed. */
  async startWith(skills: Record<string, string | undefined>, env: Record<string, string> = {}) {
    this.home.mkdir('.claude')
    for (const [name, body] of Object.entries(skills)) this.home.skill(`source/${name}`, body)
    await this.elsewhere(async (call) => {
      await call('skills.add', { source: this.home.path('source'), confirm: true })
      await call('settings.update', { onboarded: true })
    })
    return this.start(env)
  }

  async restart() {
    await this.electron.close()
    return this.start()
  }

  /** Works on the library from another process, as the command line or an agent does. */
  async elsewhere<Result>(
    work: (call: ReturnType<typeof openCore>['call']) => Promise<Result>,
    via: FrontEnd = 'cli',
  ) {
    const core = openCore({ env: this.home.env, via, programs: join(ROOT, 'out', 'main') })
    try {
      return await work(core.call)
    } finally {
      core.close()
    }
  }

  get dialog() {
    return this.page.getByRole('dialog').last()
  }

  get panel() {
    return this.page.locator('.skill-panel')
  }

  get toast() {
    return this.page.locator('.toast').last()
  }

  /** The skills in the table, in order. */
  get names() {
    return this.page.locator('tbody .cell-name > b')
  }

  row(id: string) {
    return this.page.getByRole('row').filter({ has: this.page.getByText(id, { exact: true }) })
  }

  async press(name: string, within: Page | Locator = this.page) {
    await within.getByRole('button', { name, exact: true }).click()
  }

  /** Presses a dialog's button, and waits until no dialog is left. */
  async finish(name: string) {
    await this.press(name, this.dialog)
    await expect(this.page.getByRole('dialog')).toHaveCount(0)
  }

  async go(screen: string) {
    await this.page.locator('.sidebar').getByRole('button', { name: screen }).click()
  }

  async open(id: string, tab = 'Overview') {
    const panel = this.page.getByRole('complementary', { name: id, exact: true })
    // A new use can move the ranking under the pointer, and the click then opens a neighbour.
    await expect(async () => {
      await this.row(id).locator('.cell-name').click()
      await expect(panel).toBeVisible({ timeout: 5000 })
    }).toPass({ timeout: 20_000 })
    await panel.getByRole('tab', { name: tab }).click()
  }

  async typeAtEnd(text: string) {
    await this.panel.locator('.cm-content').press('ControlOrMeta+End')
    await this.page.keyboard.insertText(text)
  }

  async useMenuBar(action: AppAction) {
    await this.electron.evaluate(
      ({ Menu }, id) => Menu.getApplicationMenu()?.getMenuItemById(id)?.click(),
      action,
    )
  }

  async willChoosePath(path: string) {
    await this.electron.evaluate(({ dialog }, chosen) => {
      dialog.showOpenDialog = () => Promise.resolve({ canceled: false, filePaths: [chosen] })
      dialog.showSaveDialog = () => Promise.resolve({ canceled: false, filePath: chosen })
    }, path)
  }

  async willChooseFromMenu(label: string) {
    await this.electron.evaluate(({ Menu }, chosen) => {
      Menu.prototype.popup = function (this: Electron.Menu) {
        this.items.find((item) => item.label === chosen)?.click()
      }
    }, label)
  }
}

export const test = base.extend<{ home: Home; app: App; web: Awaited<ReturnType<typeof startWeb>> }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  home: ({}, provide) => provide(new Home()),
  // oxlint-disable-next-line no-empty-pattern -- As above.
  web: async ({}, provide) => {
    const web = await startWeb()
    await provide(web)
    await web.close()
  },
  app: async ({ home }, provide, info) => {
    const app = new App(home)
    await provide(app)
    if (info.status !== info.expectedStatus)
      await app.page?.screenshot({ path: info.outputPath('failed.png') })
    await app.electron?.close()
    expect(app.errors).toEqual([])
  },
})
