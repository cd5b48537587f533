import { execFileSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { createServer } from 'node:http'
import { expect, type BrowserContext } from '@playwright/test'
import { DAY_MS } from '#shared/score.ts'
import { writeClaudeTurn } from '#support/captures.ts'
import { cliFor } from '#support/cli.ts'
import { served } from '#support/serve.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test as base } from './support/app.ts'
import { launchChromium } from './support/browser.ts'
import { fillCard } from './support/cards.ts'
import { expectNoEnglish } from './support/language.ts'

type Server = Awaited<ReturnType<typeof served>>

const test = base.extend<{ tabs: BrowserContext; serve: (...options: string[]) => Promise<Server> }>({
  tabs: async ({ home }, provide) => {
    const browser = await launchChromium(home)
    const permissions = ['clipboard-read', 'clipboard-write']
    await provide(await browser.newContext({ viewport: { width: 1280, height: 800 }, permissions }))
    await browser.close()
  },
  serve: async ({ home }, provide) => {
    const started: Server[] = []
    await provide(async (...options) => {
      const server = await served(cliFor(home, { DISPLAY: undefined }).start('serve', ...options))
      started.push(server)
      return server
    })
    await Promise.all(started.map(({ stop }) => stop()))
  },
})

test('the main job, in a browser', async ({ tabs, serve, app, home }) => {
  for (const name of ['review', 'idle']) home.skill(`.claude/skills/${name}`)
  for (const days of [20, 1])
    writeClaudeTurn(home, Date.now() - days * DAY_MS, [{ tool: 'Skill', input: { skill: 'review' } }])
  home.skill('work/new skills/deploy')
  const server = await serve()
  const page = await tabs.newPage()
  app.drive(page)
  await page.goto(server.link)
  const path = app.dialog.getByRole('combobox')
  const menuItem = (name: string | RegExp) => page.getByRole('menuitem', { name })

  await test.step('first launch, and tidy', async () => {
    await expect(app.names).toHaveText(['review', 'idle'])
    expect([page.url(), await tabs.cookies()]).toEqual([`${server.origin}/`, []])
    await app.press('Tidy…')
    await expect(app.dialog).toContainText('2 → 1 skills listed')
    await app.finish('Tidy')
    expect(JSON.parse(home.read('.claude/settings.json')).skillOverrides).toHaveProperty('idle')
  })

  await test.step('choose a folder by keyboard, and add it', async () => {
    await page.keyboard.press('Control+o')
    await app.press('Choose a folder…', app.dialog)
    await page.keyboard.insertText('~/nowhere')
    await expect(path).toHaveValue('~/nowhere')
    await path.press('Enter')
    await expect(app.dialog.getByRole('alert')).toContainText('~/nowhere does not exist')
    await path.fill('~/work/NEW')
    await expect(app.dialog.getByRole('option')).toHaveText(['new skills'])
    await path.press('ArrowDown')
    await expectAccessible(page)
    await path.press('Enter')
    await expect(app.dialog.getByRole('option')).toHaveText(['Parent folder', 'deploy'])
    await path.press('Enter')
    await app.press('Preview', app.dialog)
    await app.finish('Add')
    expect(home.has('.skills-manager/skills/deploy/SKILL.md')).toBe(true)
  })

  await test.step('write a card, in an editor that the policy allows', async () => {
    await app.open('deploy', 'Cards')
    await app.press('New card')
    await fillCard(app.panel)
    await app.press('Save')
    await expect(app.panel.getByRole('article')).toContainText('Check the lock file')
    await app.open('deploy', 'SKILL.md')
    await expect(app.panel.locator('.markdown')).toContainText('Steps for deploy.')
    await app.press('Close', app.panel)
  })

  await test.step('a context menu copies a path, exports, and makes a preset', async () => {
    const openMenu = () => app.row('deploy').click({ button: 'right' })
    await openMenu()
    await expectAccessible(page)
    await page.keyboard.press('Enter')
    await expect(app.toast).toContainText('Copied')
    expect(await page.evaluate('navigator.clipboard.readText()')).toBe(
      home.path('.skills-manager/skills/deploy'),
    )

    await openMenu()
    await menuItem(/^Export/).click()
    await app.press('Export…', app.dialog)
    await path.fill('~/work')
    await app.finish('Save')
    expect(home.has('work/deploy.skill')).toBe(true)

    await app.row('deploy').getByRole('checkbox').click()
    await app.press('Preset')
    await menuItem('New preset…').click()
    await app.dialog.getByLabel('Name', { exact: true }).fill('Daily')
    await app.finish('Create')
    await app.press('Apply…')
    await app.dialog.getByRole('checkbox', { name: /^Claude Code/ }).check()
    await app.press('Preview', app.dialog)
    await app.finish('Apply')
    expect(home.isLink('.claude/skills/deploy')).toBe(true)
  })

  await test.step('a dropped folder is sent to the server', async () => {
    const folder = home.skill('laptop/dropped')
    home.write('laptop/dropped/scripts/go.sh', '#!/bin/sh\n')
    const input = await tabs.newCDPSession(page)
    const drag = { x: 600, y: 400, data: { items: [], files: [folder], dragOperationsMask: 1 } }
    await expect(async () => {
      for (const type of ['dragEnter', 'dragOver'] as const)
        await input.send('Input.dispatchDragEvent', { type, ...drag })
      await expect(page.locator('.drop-zone')).toBeVisible({ timeout: 1000 })
    }).toPass({ timeout: 15_000 })
    await input.send('Input.dispatchDragEvent', { type: 'drop', ...drag })
    await app.press('Preview', app.dialog)
    await app.finish('Add')
    expect(statSync(home.path('.skills-manager/skills/dropped/scripts/go.sh')).mode & 0o100).toBe(0o100)
  })

  await test.step('only keys that a browser gives up are shown, and a model key is written nowhere', async () => {
    await page.keyboard.press('Control+k')
    await expect(app.dialog.getByRole('option', { name: /^Add skills/ })).toContainText('Ctrl+O')
    await expect(app.dialog.getByRole('option', { name: /^New skill/ })).not.toContainText('Ctrl')
    await app.dialog.getByRole('option', { name: /^Settings/ }).click()
    await page.getByLabel('OpenAI key').fill('typed-in-a-browser')
    await page.keyboard.press('Enter')
    await expect(page.getByText('Until the server stops')).toBeVisible()
    await page.close()
    expect(await server.stop()).toBe(0)
    expect(() => execFileSync('grep', ['-rq', 'typed-in-a-browser', home.path('.skills-manager')])).toThrow(
      expect.objectContaining({ status: 1 }),
    )
  })
})

test('a draft outlasts a reload, a crashed core and a restarted server', async ({
  tabs,
  serve,
  app,
  home,
}) => {
  home.write('source/alpha/notes.txt', '')
  await app.elsewhere(async (call) => {
    await call('skills.add', { source: home.skill('source/alpha') })
    await call('settings.update', { onboarded: true })
  })
  const first = await serve()
  const page = await tabs.newPage()
  app.drive(page)
  await page.goto(first.link)
  await app.open('alpha', 'Files')

  const other = await tabs.newPage()
  await other.goto(first.origin)
  await other.getByRole('row', { name: /alpha/ }).locator('.cell-name').click()
  await other.getByRole('tab', { name: 'Files' }).click()
  await other.locator('.cm-content').waitFor()
  await app.typeAtEnd('Typed in a tab')
  await expect(other.locator('.cm-content')).toHaveText('Typed in a tab')
  await other.close()

  await page.reload()
  await app.open('alpha', 'Files')
  process.kill(Number(execFileSync('pgrep', ['-P', `${first.pid}`], { encoding: 'utf8' })), 'SIGKILL')
  await app.elsewhere((call) => call('settings.update', { language: 'zh-CN', theme: 'dark' }))
  await expect(page.locator('html')).toHaveAttribute('lang', 'zh-CN')
  expect(app.errors).toEqual([])

  await app.typeAtEnd(', and at the last moment')
  await first.stop('SIGKILL')
  await expect(app.dialog).toContainText(`skills-manager serve --port ${first.port}`)
  await expectAccessible(page)

  await test.step('another program that takes the port is told neither the secret nor the draft', async () => {
    const heard: string[] = []
    const other = createServer((request, response) => {
      heard.push(`${request.url} ${request.rawHeaders.join()}`)
      response.end('welcome')
    }).listen(Number(first.port), '127.0.0.1')
    await expect.poll(() => heard.length).toBeGreaterThan(1)
    expect(heard.filter((each) => !each.startsWith('/proof?') || each.includes(first.secret))).toEqual([])
    expect(await page.evaluate('localStorage.getItem("secret")')).toBeNull()
    other.close().closeAllConnections()
  })

  const second = await serve('--port', first.port)
  const link = app.dialog.getByLabel('链接', { exact: true })
  await link.fill(first.link)
  await link.press('Enter')
  await expect(app.dialog.getByRole('alert')).toBeVisible()
  await expectAccessible(page)
  await expectNoEnglish(page)
  await link.fill(second.link)
  await link.press('Enter')
  await app.press('保存')
  await expect
    .poll(() => home.read('.skills-manager/skills/alpha/notes.txt'))
    .toBe('Typed in a tab, and at the last moment')

  await page.close()
  // The browser logs each attempt to reach a server that has gone.
  const isExpected = (error: string) => /^WebSocket connection|^Failed to load resource/.test(error)
  expect(app.errors.splice(0).filter((error) => !isExpected(error))).toEqual([])
})
