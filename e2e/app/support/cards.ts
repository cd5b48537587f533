import type { Locator } from '@playwright/test'

const CARD = {
  Title: 'Check the lock file',
  Scenario: 'A dependency is upgraded.',
  Problem: 'The build used the old version.',
  'Root cause': 'The lock file was not updated.',
  Solution: 'Install again and commit the lock file.',
  'Anti-pattern': 'Editing the manifest alone.',
  Source: 'A failed release.',
}

export async function fillCard(form: Locator, fields: Record<string, string> = CARD) {
  await form.getByLabel('Solution', { exact: true }).waitFor()
  for (const [label, text] of Object.entries(fields)) {
    const field = form.getByLabel(label, { exact: true })
    if (await field.isHidden()) await form.getByRole('button', { name: 'Add details' }).click()
    await field.fill(text)
  }
}
