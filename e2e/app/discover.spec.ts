import { expect } from '@playwright/test'
import { test } from './support/app.ts'
import { publish, standInForGitHub } from './support/sources.ts'

test('Discover sends only what is typed, and installs through the plan', async ({ app, home, web }) => {
  web.listings.push({ source: 'example/skills', skillId: 'deploy', installs: 1234 })
  web.stars['example/skills'] = 7
  standInForGitHub(home, 'example/skills', publish(home, { deploy: undefined, other: undefined }))
  const page = await app.startWith({ alpha: undefined }, web.env)
  await page.keyboard.press('ControlOrMeta+7')
  await expect(page.getByRole('searchbox')).toBeFocused()
  await expect(page.getByRole('main')).toContainText('sent to skills.sh')
  expect(web.requests).toEqual([])

  await page.keyboard.insertText('deploy')
  await expect(page.getByRole('listitem')).toContainText('1,234 installs')
  await app.press('Install…')
  await expect(app.dialog).toContainText('What you are getting')
  await app.finish('Add')
  await expect(page.getByRole('listitem')).toContainText('In the library')
  await app.press('Open')
  await expect(app.panel).toContainText('1,234 installs or stars')
  await page.getByRole('combobox', { name: 'Source' }).selectOption({ label: 'example/skills' })
  await expect(app.names).toHaveText(['deploy'])
})

test('Discover drops an overtaken search, and says when it finds nothing or is refused', async ({
  app,
  web,
}) => {
  const page = await app.startWith({ alpha: undefined }, web.env)
  await app.go('Discover')
  web.forced['skills.sh'] = 'silence'
  await page.getByRole('searchbox').fill('slow')
  await expect.poll(() => web.requests.length).toBe(1)
  await expect(page.getByRole('button', { name: 'Stop' })).toBeVisible()
  delete web.forced['skills.sh']
  await page.getByRole('searchbox').fill('nothing')
  await expect(page.getByRole('main')).toContainText('No skills match')

  web.forced['skills.sh'] = { status: 429, headers: { 'retry-after': '60' } }
  await page.getByRole('searchbox').fill('again')
  await expect(page.locator('.empty')).toContainText(/did not go through.*(limit|too many)/i)
})

test('offline, Discover says so', async ({ app }) => {
  const page = await app.startWith({ alpha: undefined })
  await app.useMenuBar('discover')
  await page.getByRole('searchbox').fill('deploy')
  await expect(page.locator('.empty')).toContainText(/did not go through.*offline/i)
})
