import { expect } from '@playwright/test'
import { claudePrompt, RELEASE_PROMPT, writeClaudeSession, writeShop } from '#support/fit.ts'
import { test } from './support/app.ts'

test('Library says which unused skills fit and why, and a project gets its preset from them', async ({
  app,
  web,
}) => {
  const { home } = app
  const shop = writeShop(home)
  writeClaudeSession(
    home,
    [1, 2, 3].map(() => claudePrompt(shop, RELEASE_PROMPT, Date.now())),
  )
  const page = await app.startWith({ alpha: undefined }, web.env)

  await expect(app.row('stripe-payments')).toContainText('shop depends on stripe')
  await expect(app.names.first()).toHaveText('stripe-payments')
  await expect(app.row('release-notes')).toContainText('asked about 3 times in shop')

  await app.go('Settings')
  await page.getByRole('switch', { name: 'Suggest skills and cards from my conversations' }).click()
  await app.go('Library')
  await expect(app.row('release-notes')).not.toContainText('asked about')

  await app.go('Tools')
  await app.press('Make its preset')
  await app.dialog.locator('button[type=submit]').click()
  await expect(app.toast).toContainText('shop-fit')
  expect(home.list('code/shop/.claude/skills')).toEqual(['stripe-payments'])

  await app.go('Discover')
  await expect(page.getByRole('button', { name: 'Prisma' })).toBeVisible()
  expect(web.requests).toEqual([])
  await app.press('Prisma')
  await expect.poll(() => JSON.stringify(web.requests)).toContain('Prisma')
  expect(JSON.stringify(web.requests)).not.toContain('shop')
})
