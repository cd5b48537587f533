import { expect } from '@playwright/test'
import { test } from './support/app.ts'

test('a skill is renamed from its menu, after its edits are shown, and stays open', async ({ app, home }) => {
  const page = await app.startWith({ alpha: 'Be brief.', report: 'First use the `alpha` skill.' })
  await app.open('alpha')
  await app.willChooseFromMenu('Rename…')
  await app.row('alpha').click({ button: 'right' })
  await app.dialog.getByLabel('New name').fill('omega')
  await app.press('Continue', app.dialog)
  await expect(app.dialog).toContainText('report/SKILL.md')
  await app.finish('Rename')
  await expect(page.getByRole('complementary', { name: 'omega', exact: true })).toBeVisible()
  expect(home.read('.skills-manager/skills/report/SKILL.md')).toContain('`omega` skill')
})
