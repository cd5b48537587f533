import { expect } from '@playwright/test'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/app.ts'

test('a database that goes while the app is open is restored, and the trash is emptied only on purpose', async ({
  app,
  home,
}) => {
  const page = await app.startWith({ kept: undefined, removed: undefined })
  await app.go('Settings')
  const storage = page.getByRole('region', { name: 'Storage' })
  await app.press('Back up now')
  await expect(storage).not.toContainText('None yet')
  await app.elsewhere((call) => call('skills.remove', { ids: ['removed'], confirm: true }))

  home.delete('.skills-manager/skills-manager.db')
  await expect(page.locator('.recovery')).toContainText('restored from its backup')
  await expect(storage).toContainText('Damaged files')

  await app.press('Clean up…')
  await app.dialog.getByLabel('Trash', { exact: true }).check()
  await app.dialog.getByText('Any age').click()
  await expect(app.dialog).toContainText('1 item in the trash is deleted for good.')
  await expect(app.dialog.getByRole('button', { name: 'Delete for good' })).toBeDisabled()
  await expectAccessible(page)
  await app.dialog.getByLabel('there may be no other copy').check()
  await app.finish('Delete for good')
  expect(home.list('.skills-manager/state/trash')).toEqual([])

  await app.press('Dismiss', page.locator('.recovery'))
  await expect(page.locator('.recovery')).toHaveCount(0)
  await app.go('Library')
  await expect(app.names).toHaveText(['kept'])
})
