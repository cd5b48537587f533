import { expect } from '@playwright/test'
import { test } from './support/app.ts'

const FLAKY = 'find why my test fails in CI and passes locally'

test('the matcher answers as one types, says why, and opens the skill', async ({ app }) => {
  const page = await app.startDemo()
  await app.press('Which skill would handle this?')
  const best = app.dialog.getByRole('option').first()
  await page.keyboard.type(FLAKY)
  await expect(best).toContainText(/^debug-flaky-testStrong match.*\d+%$/)
  const [expected] = await app.elsewhere((call) => call('agents.match', { text: FLAKY }))
  expect(expected?.words.length).toBeGreaterThan(0)
  await expect(best.locator('mark')).toHaveText(expected?.words ?? [])

  await app.dialog.getByRole('combobox').fill('what is the weather in Oslo')
  await expect(app.dialog).toContainText('No skill fits this.')
  await expect(app.dialog.getByRole('option')).toHaveCount(0)

  await app.dialog.getByRole('combobox').fill('润色这篇中文技术文档')
  await expect(best).toContainText('中文润色')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('complementary', { name: '中文润色' })).toBeVisible()

  await page.keyboard.press('ControlOrMeta+J')
  await expect(best).toContainText('中文润色')
})

test('a search that finds nothing is handed to the matcher, which the palette also opens', async ({
  app,
}) => {
  const page = await app.startDemo()
  await page.getByRole('searchbox').fill('zxqv')
  await app.press('Ask the matcher')
  await expect(app.dialog.getByRole('combobox')).toHaveValue('zxqv')
  await expect(app.dialog).toContainText('Search goes by words only.')
  await expect(app.dialog.getByRole('button', { name: 'Download' })).toBeVisible()
  await app.dialog.getByRole('combobox').fill(FLAKY)
  await app.dialog.getByRole('option', { name: /debug-flaky-test/ }).click()
  await expect(page.getByRole('complementary', { name: 'debug-flaky-test' })).toBeVisible()

  await page.keyboard.press('ControlOrMeta+K')
  await page.getByRole('option', { name: /Which skill would/ }).click()
  await expect(page.getByRole('combobox', { name: 'Which skill would handle this?' })).toHaveValue(FLAKY)
})
