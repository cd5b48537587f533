import { expect } from '@playwright/test'
import { expectAccessible } from './support/accessibility.ts'
import { test, type App } from './support/app.ts'
import { expectNoEnglish } from './support/language.ts'
import { tourScreens, tourSkill } from './support/tour.ts'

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
    await page.locator('.uncaptioned > .button').click()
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

async function tour(app: App, look: () => Promise<void>) {
  await tourScreens(app, look)
  await tourSkill(app, 'distiller', look, { runnable: true })
  const tabs = app.panel.getByRole('tablist')
  expect(await tabs.evaluate((list) => list.scrollWidth - list.clientWidth)).toBe(0)
  await tourSkill(app, 'review-changes', look)
  await tourDetails(app, look)
}

test('the demo is labelled, and weights move its ranking at once', async ({ app }) => {
  const page = await app.startDemo()
  await expect(page).toHaveTitle('Skills Manager · Demo')
  await expect(page.locator('.library-footer .grow')).toHaveText('13 skills')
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
  await expect(section('Context cost')).toContainText('Keep only the Top 5')
  await expect(section('Unused')).toContainText('Hide…')
  await expect(section('Overlapping')).toContainText(/release-notes\d+% likechangelog/)
  await expect(section('Failing')).toContainText('react-component')
})

const menuLabels = (app: App) =>
  app.electron.evaluate(({ Menu }) =>
    (Menu.getApplicationMenu()?.items ?? [])
      .flatMap((menu) => [menu, ...(menu.submenu?.items ?? [])])
      .filter(({ type }) => type !== 'separator')
      .map(({ label }) => label),
  )

test('every screen and tab is accessible: in English, light', async ({ app }) => {
  const page = await app.startDemo()
  await app.go('Settings')
  await page.getByRole('radio', { name: 'Light' }).click()
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'light')
  await tour(app, () => expectAccessible(page))
})

test('every screen and tab is accessible and translated, as are the menus: in Chinese, dark', async ({
  app,
}) => {
  const page = await app.startDemo()
  await app.go('Settings')
  await page.getByRole('radio', { name: 'Dark' }).click()
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark')
  await page.getByRole('radio', { name: '简体中文' }).click()
  await expect.poll(() => menuLabels(app)).toContain('新建技能')
  const english = (await menuLabels(app)).filter((label) => !/\p{sc=Han}|^Skills Manager$/u.test(label))
  expect(english).toEqual([])

  await tour(app, async () => {
    await expectAccessible(page)
    await expectNoEnglish(page)
  })
})
