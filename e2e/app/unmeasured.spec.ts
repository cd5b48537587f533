import { expect } from '@playwright/test'
import { writeClaudeTurn } from '#support/captures.ts'
import { test } from './support/app.ts'

test('a skill that only an unmeasured tool sees is not shown as unused', async ({ app, home }) => {
  home.skill('.codeium/windsurf/skills/hidden')
  home.skill('.claude/skills/idle')
  writeClaudeTurn(home, Date.now(), [])
  const page = await app.startWith({ greet: undefined })
  const uses = (name: string) => page.getByRole('row').filter({ hasText: name }).locator('.cell-uses')
  await expect(uses('hidden')).toHaveText('Not measured')
  await expect(uses('idle')).toHaveText('0')
  await app.open('hidden', 'Overview')
  await expect(app.panel).toContainText('Not measuredOnly Windsurf can see it')
})
