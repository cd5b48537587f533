import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { chromium, test as base, expect } from '@playwright/test'
import { Home } from '#support/home.ts'
import { App } from '../../app/support/app.ts'

export const DEBUGGING = '--remote-debugging-port=0'

function debuggingAddress(child: ChildProcess) {
  let said = ''
  return new Promise<string>((resolve, reject) => {
    child.stderr?.on('data', (chunk) => {
      const address = /DevTools listening on (\S+)\s/.exec((said += chunk))?.[1]
      if (address) resolve(address)
    })
    child.on('error', reject).on('exit', () => reject(new Error(`The app ended before it opened: ${said}`)))
  })
}

/** An app as it was installed. A fuse shuts Playwright out of its main process, so only the window is driven. */
export class InstalledApp extends App {
  /** Must have Chromium listen for a debugger. */
  command: string[] = []
  #child: ChildProcess | undefined

  override async start() {
    const [program = '', ...args] = this.command
    this.#child = spawn(program, args, { cwd: this.home.root, env: this.home.env })
    const browser = await chromium.connectOverCDP(await debuggingAddress(this.#child))
    const [context] = browser.contexts()
    this.page = context.pages()[0] ?? (await context.waitForEvent('page'))
    this.page.on('pageerror', (error) => this.errors.push(error.message))
    this.page.on('console', (message) => message.type() === 'error' && this.errors.push(message.text()))
    this.page.setDefaultTimeout(30_000)
    await this.page.getByRole('main').waitFor()
    return this.page
  }

  async quit() {
    const child = this.#child
    if (!child || child.exitCode !== null || child.signalCode !== null) return
    child.kill()
    await once(child, 'exit')
  }

  override async restart() {
    await this.quit()
    return this.start()
  }
}

export const test = base.extend<{ app: InstalledApp }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  app: async ({}, provide) => {
    const app = new InstalledApp(new Home())
    await provide(app)
    await app.quit()
    expect(app.errors).toEqual([])
  },
})
