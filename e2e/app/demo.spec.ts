import { expect } from '@playwright/test'
import en from '#resources/locales/en/ui.json' with { type: 'json' }
import zh from '#resources/locales/zh-CN/ui.json' with { type: 'json' }
import { expectAccessible } from './support/accessibility.ts'
import { test, type App } from './support/app.ts'
import { expectNoEnglish } from './support/language.ts'

/** Opens what the screens keep folded away or in a dialog. */
async function tourDetails({ page }: App, look: () => Promise<void>) {
  await page.keyboard.press('ControlOrMeta+3')
  await page.locator('.connection [aria-expanded]').first().click()
  await page.locator('.briefing').waitFor()
  await look()

  await page.keyboard.press('ControlOrMeta+5')
  await page.locator('.insight-rows [aria-expanded]').first().click()
  await page.locator('.chart-day').last().hover()
  await page.getByRole('tooltip').waitFor()
  await look()
  for (const shown of ['.use-table', '.chart']) {
    await page.locator('.chart-controls > .button').click()
    await page.locator(shown).waitFor()
    await look()
  }

  await page.keyboard.press('ControlOrMeta+J')
  await page.locator('.matcher').waitFor()
  await look()
  await page.keyboard.insertText('write release notes from the merged pull requests')
  await page.getByRole('dialog').getByRole('option').first().waitFor()
  await look()
}

/** Visits each tab of the best skill, and each screen. */
async function tour(app: App, look: () => Promise<void>) {
  const screens = app.page.locator('.sidebar .nav-item')
  await screens.first().click()
  await app.names.first().click()
  await expect(app.panel.getByRole('tab')).toHaveCount(7)
  const tabs = app.panel.getByRole('tablist')
  expect(await tabs.evaluate((list) => list.scrollWidth - list.clientWidth)).toBe(0)
  for (const stop of [...(await app.panel.getByRole('tab').all()), ...(await screens.all()).slice(1, -1)]) {
    await stop.click()
    await app.page.locator('main :is(.box, .markdown p, .cm-content, .diff, .empty)').first().waitFor()
    await look()
  }
  await tourDetails(app, look)
}

test('the demo is labelled, and weights move its ranking at once', async ({ app }) => {
  const page = await app.startDemo()
  await expect(page).toHaveTitle('Skills Manager · Demo')
  await expect(app.names).toHaveCount(13)
  await expect(app.row('review-changes').locator('.cell-uses')).toHaveText('63')
  await expect(app.names.first()).toHaveText('review-changes')

  await app.go('Settings')
  for (const name of ['Usage', 'Success', 'Recency']) await page.getByRole('slider', { name }).press('Home')
  const best = page.getByRole('list', { name: 'The ranking under these weights' }).locator('.clip').first()
  await expect(best).not.toHaveText('review-changes')
  const mostUnique = await best.innerText()
  await app.go('Library')
  await expect(app.names.first()).toHaveText(mostUnique)
})

test('the demo has an update, a connection, a proposal and every kind of insight', async ({ app }) => {
  const page = await app.startDemo()
  await expect(app.row('docker-image')).toContainText('Update available')
  await app.go('Tools and projects')
  await expect(page.getByRole('switch', { name: 'Connect Claude Code' })).toBeChecked()
  await app.go('Review')
  await expect(page.getByRole('article', { name: 'commit-message' })).toContainText('An agent proposes')
  await app.go('Insights')
  const section = (name: string) => page.getByRole('region', { name })
  await expect(section('Context cost')).toContainText('Top 5 plus matcher')
  await expect(section('Unused')).toContainText('unlink them?')
  await expect(section('Overlapping')).toContainText(/changelog\d+% likerelease-notes/)
  await expect(section('Failing')).toContainText('react-component')
})

test('the Chinese catalogue has every string, with the same blanks', () => {
  const blanks = (catalogue: Record<string, string>) =>
    Object.entries(catalogue)
      .filter(([key]) => !key.endsWith('_one'))
      .map(([key, text]) => [key, text.match(/\{\{\w+\}\}/g)?.sort()])
  expect(blanks(zh)).toEqual(blanks(en))
  const untranslated = Object.entries(zh).filter(([, text]) => !/\p{sc=Han}/u.test(text))
  expect(untranslated.map(([, text]) => text)).toEqual(['Skills Manager', '#', 'Token', 'SKILL.md'])
})

test('in Chinese, no screen or menu shows an English string', async ({ app }) => {
  const page = await app.startDemo()
  await app.go('Settings')
  await page.getByRole('radio', { name: '简体中文' }).click()
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('设置')
  await expect
    .poll(() =>
      app.electron.evaluate(({ Menu }) => Menu.getApplicationMenu()?.getMenuItemById('newSkill')?.label),
    )
    .toBe('新建技能')

  await tour(app, () => expectNoEnglish(page))
})

for (const theme of ['Light', 'Dark']) {
  test(`every screen passes the accessibility checks: ${theme}`, async ({ app }) => {
    const page = await app.startDemo()
    await app.go('Settings')
    await page.getByRole('radio', { name: theme }).click()
    await expect(page.locator('html')).toHaveCSS('color-scheme', theme.toLowerCase())
    await tour(app, () => expectAccessible(page))
  })
}
