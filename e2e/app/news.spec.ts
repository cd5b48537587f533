import { expect } from '@playwright/test'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/app.ts'

test('Review tells what others did, and leads on from there', async ({ app, home }) => {
  const page = await app.startWith({ greet: undefined })
  for (let index = 0; index < 7; index++) home.skill(`.claude/skills/new-${index}`)
  home.write('.skills-manager/skills/greet/notes.md', 'Written by hand.')
  await app.elsewhere((call) => call('app.scan', {}))
  await expect(page.locator('.nav-count')).toHaveText('2')

  await app.go('Review')
  const added = page.getByRole('article', { name: '7 skills were added' })
  await expect(added).toContainText('~/.claude/skills')
  await expectAccessible(page)
  await app.press('Show changes')
  await expect(app.dialog).toContainText('Written by hand.')
  await page.keyboard.press('Escape')
  await app.press('Show in Library', added)
  await expect(app.names).toHaveCount(7)
  await app.press('Clear filters')
  await expect(app.names).toHaveCount(8)

  await app.go('Review')
  await app.press('Mark as seen', added)
  await expect(page.getByRole('article')).toHaveCount(1)
  await app.press('Revert…')
  await app.finish('Revert')
  await expect(page.getByRole('heading', { name: 'Nothing to review' })).toBeVisible()
  expect(home.has('.skills-manager/skills/greet/notes.md')).toBe(false)
})
