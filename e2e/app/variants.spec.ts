import { expect } from '@playwright/test'
import { test } from './support/app.ts'

test('copies are one row, and an edited one leads to its original and back', async ({ app, home }) => {
  const body = 'Open the page.\nCheck every link.\n'
  home.skill('.claude/skills/pages', body)
  home.skill('.cursor/skills/pages', `${body}\n## House rules\n\nFlag every TODO.\n`)
  await app.startWith({ pages: body })
  await expect(app.names).toHaveText(['pages', 'pages@cursor'])

  await app.open('pages@cursor')
  const versions = app.panel.getByRole('listitem').filter({ hasText: 'differs by 2 lines' })
  await app.press('pages', versions)
  await expect(app.page.getByRole('complementary', { name: 'pages', exact: true })).toBeVisible()
  await expect(versions).toContainText('pages@cursor')
})
