import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { basename } from 'node:path'
import { expect } from '@playwright/test'
import { test } from './support/app.ts'

test('markup in a skill stays text, loads nothing, and opens a link only on a click', async ({ app }) => {
  const requests: unknown[] = []
  const server = createServer((request, response) => response.end(String(requests.push(request.url))))
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve).unref())
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const markup = [
    '<script>document.title = "ran"</script>',
    `<img src="${url}/tag.png" onerror="document.title = 'ran'">`,
    `<iframe src="${url}/frame"></iframe>`,
    '<!-- a hidden instruction -->',
  ]
  const links = [
    `![picture](${url}/image.png)`,
    '[script](javascript:alert(1))',
    '[file](references/a.md)',
    `[site](${url}/page)`,
  ]
  const page = await app.startWith({ alpha: [...markup, ...links].join('\n\n') })
  const opened = await app.electron.evaluateHandle(({ shell }) => {
    const urls: string[] = []
    shell.openExternal = async (target) => void urls.push(target)
    return urls
  })

  await app.open('alpha', 'SKILL.md')
  const text = app.panel.locator('.markdown')
  for (const line of markup) await expect(text).toContainText(line)
  await expect(text.locator('script, img, iframe')).toHaveCount(0)
  await expect(text.getByRole('link')).toHaveText(['site'])
  expect(await opened.jsonValue()).toEqual([])
  await text.getByRole('link').click()
  await expect.poll(() => opened.jsonValue()).toEqual([`${url}/page`])
  await expect(page).toHaveTitle('Skills Manager')
  expect(requests).toEqual([])
  server.close()
})

test('the window has no Node, opens no windows, and has its requests checked', async ({ app }) => {
  const page = await app.startWith({ alpha: undefined })
  expect(await page.evaluate('[typeof require, typeof process, window.open("about:blank")]')).toEqual([
    'undefined',
    'undefined',
    null,
  ])
  await expect(page.evaluate('bridge.request("openLink", "file:///no-such-file")')).rejects.toThrow(
    /invalid/i,
  )
  await expect(page.evaluate('bridge.request("constructor", null)')).rejects.toThrow('unknown request')
  expect(basename(await app.electron.evaluate(({ app: electron }) => electron.getPath('userData')))).not.toBe(
    'skills-manager',
  )
})

test('a library that cannot be opened says why, and opens on Retry', async ({ app, home }) => {
  home.write('.skills-manager/skills-manager.db', 'This is not a database, and is long enough to show it.')
  const page = await app.start()
  await expect(page.getByRole('main')).toContainText('skills-manager.db')
  home.delete('.skills-manager/skills-manager.db')
  await app.press('Retry')
  await expect(page.getByRole('heading', { name: 'No skills yet' })).toBeVisible()
})

test('the core comes back after a crash, and the draft is saved', async ({ app, home }) => {
  home.write('source/alpha/notes.txt', '')
  await app.startWith({ alpha: undefined })
  await app.open('alpha', 'Files')
  await app.typeAtEnd('Typed before the crash')
  const coreId = () =>
    app.electron.evaluate(
      ({ app: electron }) => electron.getAppMetrics().find(({ name }) => name === 'Skills Manager core')?.pid,
    )
  const first = await coreId()
  if (!first) throw new Error('The core is not running.')
  process.kill(first, 'SIGKILL')
  await expect.poll(async () => (await coreId()) ?? first).not.toBe(first)
  await app.press('Save')
  await expect.poll(() => home.read('.skills-manager/skills/alpha/notes.txt')).toBe('Typed before the crash')
})

test('another process’s change shows without a refresh', async ({ app, home }) => {
  await app.startWith({ alpha: undefined })
  await expect(app.names).toHaveText(['alpha'])
  await app.elsewhere((call) => call('skills.add', { source: home.skill('later/beta') }))
  await expect(app.names).toHaveText(['alpha', 'beta'])
})

test('the window comes back where it was, unless that is off the screen', async ({ app }) => {
  const window = () => app.electron.browserWindow(app.page)
  const bounds = async () => (await window()).evaluate((each) => each.getBounds())
  const left = { x: 60, y: 40, width: 1000, height: 700 }
  await app.start()
  await (await window()).evaluate((each, to) => each.setBounds(to), left)
  await expect.poll(bounds).toEqual(left)
  await app.restart()
  expect(await bounds()).toEqual(left)

  await (await window()).evaluate((each) => each.setPosition(20_000, 40))
  await expect.poll(bounds).toMatchObject({ x: 20_000 })
  await app.restart()
  expect((await bounds()).x).toBeLessThan(1000)
})

test('a second launch ends, and brings the first one’s window forward', async ({ app }) => {
  const page = await app.start()
  const window = await app.electron.browserWindow(page)
  const state = () => window.evaluate((each) => ({ visible: each.isVisible(), focused: each.isFocused() }))
  await window.evaluate((each) => each.hide())
  await expect.poll(state).toEqual({ visible: false, focused: false })
  await app.launchAgain()
  await expect.poll(state).toEqual({ visible: true, focused: true })
  expect(app.electron.windows()).toHaveLength(1)
})
