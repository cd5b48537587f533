import { expect } from '@playwright/test'
import { test } from './support/app.ts'

test('Activity says which step depends on another, and undoes both in one plan', async ({ app, home }) => {
  const page = await app.startWith({ alpha: undefined, beta: undefined })
  await app.elsewhere(async (call) => {
    await call('presets.create', { name: 'Daily', ids: ['alpha', 'beta'] })
    await call('targets.apply', { presets: ['Daily'], tools: ['claude-code'], confirm: true })
    await call('skills.rate', { id: 'alpha', rating: 'good' })
  })
  await app.go('Activity')
  const preset = page.getByRole('listitem').nth(2)
  await expect(preset).toContainText('Operation 3 depends on it')
  await app.press('Undo with later steps…', preset)
  await expect(app.dialog).toContainText('This also undoes operation 3')
  expect(home.list('.claude/skills')).toEqual(['alpha', 'beta'])
  await app.finish('Undo')
  await expect(page.getByRole('listitem').filter({ hasText: 'Undone' })).toHaveCount(2)
  expect(home.list('.claude/skills')).toEqual([])
})
