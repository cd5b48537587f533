import { expect } from '@playwright/test'
import { claudePrompt, writeClaudeSession, writeShop } from '#support/fit.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/app.ts'

const PROMPT = 'Draft release notes and a changelog from the merged pull requests'

test('Insights and the skill say why it did not fire, save the prompt and lead to the fix', async ({
  app,
}) => {
  const { home } = app
  writeClaudeSession(home, [claudePrompt(writeShop(home), PROMPT, Date.now())])
  const page = await app.startWith({ alpha: undefined })
  const section = page.getByRole('region', { name: 'Why didn’t it fire?' })
  await app.open('release-notes')
  await expect(section).toContainText('the model passed it over')

  await app.go('Insights')
  await expect(section).toContainText(PROMPT)
  await expectAccessible(page)
  await app.press('Save as a trigger case')
  await expect(section).toContainText('Saved as a case')
  expect(home.read('.claude/skills/release-notes/evals/trigger_cases.json')).toContain(PROMPT)

  await app.press('Optimise its description…')
  await app.dialog.locator('button[type=submit]').click()
  await expect(page.getByRole('tab', { name: 'Improve' })).toHaveAttribute('aria-selected', 'true')
})

test('a skill that was pinned for a tidy is unpinned if the tidy is cancelled', async ({ app }) => {
  const { home } = app
  writeClaudeSession(home, [claudePrompt(writeShop(home), PROMPT, Date.now())])
  home.write('.claude/settings.json', JSON.stringify({ skillListingBudgetFraction: 0.0001 }))
  await app.startWith({ alpha: undefined })
  const isPinned = () =>
    app.elsewhere(async (call) => (await call('skills.show', { id: 'release-notes' })).pinned)
  await app.go('Insights')
  await app.press('Pin it and tidy…')
  await expect(app.dialog).toBeVisible()
  expect(await isPinned()).toBe(true)
  await app.press('Cancel', app.dialog)
  await expect(app.toast).toContainText('Undo')
  expect(await isPinned()).toBe(false)
})
