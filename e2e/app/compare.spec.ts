import { expect } from '@playwright/test'
import { expectAccessible } from './support/accessibility.ts'
import { test, type App } from './support/app.ts'

const STEPS = '1. Read the diff.\n2. Run the tests.'
const RULE = 'Flag any TODO that has no ticket.'

async function startWithCopies(app: App, editedBody: string) {
  app.home.skill('.claude/skills/review', STEPS)
  // The copy that is seen first keeps the plain id.
  await app.elsewhere((call) => call('app.scan', {}))
  app.home.skill('.cursor/skills/review', editedBody)
  await app.elsewhere((call) => call('settings.update', { onboarded: true }))
  await app.start()
  return (id: string) => app.dialog.getByRole('region', { name: id, exact: true })
}

test('two selected rows are compared, one is kept for both tools, and undo brings the other back', async ({
  app,
  home,
}) => {
  const side = await startWithCopies(app, `${STEPS}\n\n${RULE}`)
  for (const id of ['review', 'review@cursor']) await app.row(id).getByRole('checkbox').first().check()
  await app.press('Compare…')
  await expect(side('review')).toBeVisible()
  await expect(side('SKILL.md')).toContainText(RULE)
  await expect(app.dialog).toContainText('~/.cursor/skills/review')
  await expectAccessible(app.page)

  await app.press('Keep this one…', side('review'))
  await expect(app.dialog).toContainText(
    `1 line that only review@cursor has in SKILL.md is given up: “${RULE}”`,
  )
  await app.press('Cancel', app.dialog)
  await app.press('Keep this one…', side('review@cursor'))
  await expect(app.dialog).toContainText('No line of review is given up.')
  await app.finish('Keep it')
  await expect(app.names).toHaveText(['review'])
  for (const tool of ['.claude', '.cursor'])
    expect(home.read(`${tool}/skills/review/SKILL.md`)).toContain(RULE)

  await app.press('Undo', app.toast)
  await expect(app.names).toHaveCount(2)
  expect(home.read('.claude/skills/review/SKILL.md')).not.toContain(RULE)
})

test('a variant’s badge opens Compare, and a conflict is settled in the merge view', async ({
  app,
  home,
}) => {
  const side = await startWithCopies(app, STEPS.replace('the tests', 'npm test'))
  await app.press('differs by 1 line')
  await app.press('Merge both into this one…', side('review'))
  await app.press('Keep both', app.dialog)
  await app.press('Merge…', app.dialog)
  await expect(app.dialog).toContainText('No line of review@cursor is given up.')
  await app.finish('Merge')
  expect(home.read('.cursor/skills/review/SKILL.md')).toContain('2. Run the tests.\n2. Run npm test.')
})
