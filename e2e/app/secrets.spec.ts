import { expect } from '@playwright/test'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/app.ts'

test('a false alarm is cleared and revoked in Settings', async ({ app, home }) => {
  const page = await app.startWith({ shop: undefined })
  home.write('.skills-manager/skills/shop/config/db.yaml', 'password: demo-shop\ntoken: Kq7-real-91\n')
  home.write('.skills-manager/skills/shop/.npmrc', 'fund=false\n')
  await app.go('Settings')
  await app.press('Review secrets…')
  const heldBack = app.dialog.getByRole('region', { name: 'Withheld' }).locator('.path')
  const cleared = app.dialog.getByRole('region', { name: 'False alarms' }).locator('.path')
  await expect(heldBack).toHaveCount(3)
  await expect(app.dialog).not.toContainText('Kq7-real')

  await page.getByRole('button', { name: 'Not a secret: shop/config/db.yaml:1:11' }).dblclick({ delay: 300 })
  await expect(heldBack).toHaveText(['shop/.npmrc', 'shop/config/db.yaml:2:8'])
  await expect(cleared).toHaveText(['shop/config/db.yaml:1'])
  await expectAccessible(page)

  await app.press('Revoke: shop/config/db.yaml:1')
  await expect(heldBack).toHaveCount(3)
  await expect(cleared).toHaveCount(0)
})
