import { expect } from '@playwright/test'
import { startHub } from '#support/hub.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test as base } from './support/app.ts'

const test = base.extend<{ hub: Awaited<ReturnType<typeof startHub>> }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  hub: async ({}, provide) => {
    const hub = await startHub()
    await provide(hub)
    await hub.close()
  },
})

const OFFER = { name: /^Also download the model/ }

test('first run downloads the model with tidy, and skills get their vectors unasked', async ({
  app,
  hub,
}) => {
  app.home.skill('.claude/skills/alpha')
  const page = await app.start(hub.env)
  await expect(page.getByRole('checkbox', OFFER)).toBeChecked()
  await expect(page.getByLabel('Welcome')).toContainText(`24 MB, from ${hub.host}`)
  await page.getByLabel('Welcome').getByRole('button', { name: /^Tidy/ }).click()
  await expect(app.dialog.getByRole('checkbox', OFFER)).toBeChecked()
  expect(hub.sent).toEqual([])
  await app.dialog.getByRole('button', { name: /^Tidy/ }).click()

  await app.go('Settings')
  await expect(page.getByRole('main')).toContainText('Search goes by words and by meaning')
  await expect(page.getByRole('button', { name: 'Finish now' })).toHaveCount(0, { timeout: 60_000 })
  const skills = () => app.elsewhere(async (call) => (await call('embeddings.status', {})).skills)
  expect(await skills()).toEqual({ ready: 1, total: 1 })
  await app.elsewhere((call) => call('skills.add', { source: app.home.skill('beta'), confirm: true }))
  await expect.poll(skills, { timeout: 60_000 }).toEqual({ ready: 2, total: 2 })
  await expectAccessible(page)

  await app.press('Remove')
  await expect(page.getByRole('main')).toContainText('Search goes by words only')
})

test('declining is remembered, and a failed download says why in both languages', async ({ app, hub }) => {
  const page = await app.startWith({ alpha: undefined }, hub.env)
  await app.go('Tools and projects')
  await page.getByRole('switch', { name: /Claude Code/ }).click()
  await app.dialog.getByRole('checkbox', OFFER).uncheck()
  await app.finish('Connect')
  await expect(page.getByRole('main')).toContainText('Search goes by words only')
  const status = await app.elsewhere((call) => call('embeddings.status', {}))
  expect([status.state, hub.sent]).toEqual(['absent', []])

  for (const [language, button, causes] of [
    ['en', 'Download', ['broke off', 'expected hash', 'refused to send']],
    ['zh-CN', '下载', ['下载中断了', '哈希值与预期不符', '拒绝发送']],
  ] as const) {
    await app.elsewhere((call) => call('settings.update', { language }))
    for (const [index, fault] of (['cut', 'wrong hash', 'refusal'] as const).entries()) {
      hub.fault = fault
      await app.press(button)
      await expect(app.toast).toContainText(causes[index])
    }
  }
})

test('after "Not now", a search offers the model until the person answers', async ({ app, hub }) => {
  app.home.skill('.claude/skills/alpha')
  const page = await app.start(hub.env)
  await app.press('Not now')
  await page.getByRole('searchbox').fill('alpha')
  await expect(page.getByRole('main')).toContainText(`24 MB, from ${hub.host}`)
  await expectAccessible(page)
  await app.press('No thanks')
  await expect(page.getByRole('button', { name: 'Download' })).toHaveCount(0)
  const status = await app.elsewhere((call) => call('embeddings.status', {}))
  expect([status.state, hub.sent]).toEqual(['absent', []])
})
