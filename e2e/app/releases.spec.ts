import { expect } from '@playwright/test'
import { doneIfSkillSays, startModel } from '../../test-support/models.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test, type App } from './support/app.ts'

const METHOD = '.skills-manager/skills/alpha/SKILL.md'
const BODY = 'Work well.\n\n## Principles\n\n- Be brief.'

const propose = (app: App, edit: (text: string) => string, reason: string) =>
  app.elsewhere(
    (call) => call('proposals.add', { id: 'alpha', text: edit(app.home.read(METHOD)), reason }),
    'mcp',
  )

test('a hunk is checked and approved, then released, traced and rolled back to', async ({ app, home }) => {
  let closeModel = () => {}
  const { env } = await startModel(doneIfSkillSays('alpha', 'Work well.'), (close) => (closeModel = close))
  const page = await app.startWith({ alpha: BODY }, env)
  await app.elsewhere(async (call) => {
    const text = JSON.stringify({
      evals: [{ id: 'works', prompt: 'Do it', checks: { outputMatches: 'Done' } }],
    })
    await call('files.save', { id: 'alpha', path: 'evals/evals.json', text })
    await call('settings.update', { testModel: 'claude-haiku-4-5' })
  })
  await propose(
    app,
    (text) => `${text.replace('Work well.', 'Guess.').trimEnd()}\n- Cite sources.\n`,
    'Made-up facts',
  )
  await app.go('Review')
  await app.press('Check…')
  await expect(app.dialog).toContainText('model calls')
  await app.press('Run', app.dialog)
  await expect(app.dialog).toContainText('Worse')
  await expectAccessible(page)
  await app.finish('Close')

  await page.getByRole('checkbox', { name: 'Change 1 of 2' }).uncheck()
  await expectAccessible(page)
  await app.press('Approve the ticked changes…')
  await app.finish('Approve')
  expect(home.read(METHOD)).toMatch(/Work well\.[^]*Cite sources\. \(revised/)

  await app.go('Library')
  await app.open('alpha', 'History')
  await app.press('Release…')
  await app.dialog.getByLabel('Version').fill('v1.0.0')
  await app.dialog.getByLabel('Notes').fill('Cites its sources')
  await app.press('Check…', app.dialog)
  await app.press('Run', app.dialog)
  await expect(app.dialog).toContainText('It passed its check.')
  closeModel()
  await app.press('Continue', app.dialog)
  await app.finish('Release')

  await app.panel.getByText('Releases', { exact: true }).click()
  await expect(app.panel.getByRole('listitem', { name: 'v1.0.0' })).toContainText('Current')
  const released = home.read(METHOD)
  const text = released.replace('Cite sources.', 'Always cite sources.')
  await app.elsewhere((call) => call('zones.revise', { id: 'alpha', text, reason: 'Firmer', confirm: true }))
  await expect(app.panel).toContainText('Cites its sources')
  await app.press('Roll back…', app.panel)
  await app.finish('Roll back')
  expect(home.read(METHOD)).toBe(released)
  await app.panel.getByText('Principles', { exact: true }).click()
  await expect(app.panel).toContainText(/Added: Made-up facts.*Reworded: Firmer.*Restored/)
  await expectAccessible(page)
})

test("an unsaved revision and a removal are checked on a dependent's cases", async ({ app, home }) => {
  let closeModel = () => {}
  const { env } = await startModel(doneIfSkillSays('alpha', 'Work well.'), (close) => (closeModel = close))
  const evals = [{ id: 'works', prompt: 'Do it', checks: { outputMatches: 'Done' } }]
  home.write('source/report/evals/evals.json', JSON.stringify({ evals }))
  await app.elsewhere((call) => call('settings.update', { testModel: 'claude-haiku-4-5' }))
  const page = await app.startWith({ alpha: BODY, report: 'First use the `alpha` skill.' }, env)
  await app.open('alpha')
  await app.willChooseFromMenu('Check before removing…')
  await app.row('alpha').click({ button: 'right' })
  await expect(app.dialog).toContainText('report')
  await app.press('Run', app.dialog)
  await expect(app.dialog).toContainText('Worse')
  await app.finish('Close')

  await app.open('alpha', 'SKILL.md')
  await app.press('Edit', app.panel)
  await app.typeAtEnd('- Cite sources.\n')
  await app.press('Check…', app.panel)
  await app.press('Run', app.dialog)
  await expect(app.dialog).toContainText(/Passed.*report/)
  closeModel()
  await app.finish('Close')
  await expect(page.locator('.cm-content')).toContainText('Cite sources.')
  expect(home.read(METHOD)).not.toContain('Cite sources.')
  await app.press('Discard', app.panel)
})

test('an edit of a proposal outlasts the window, a rejection and an overlapping change', async ({
  app,
  home,
}) => {
  const type = async (text: string) => {
    await app.page.locator('.cm-content').press('ControlOrMeta+End')
    await app.page.keyboard.insertText(text)
  }
  await app.startWith({ alpha: BODY })
  await propose(app, (text) => text.replace('Work well.', 'Work hard.'), 'Effort')
  await app.go('Review')
  await app.press('Edit')
  await type('- My own rule.\n')
  await expect(app.page.locator('.diff-line.added')).toContainText(['Work hard.', 'My own rule.'])

  const page = await app.restart()
  await app.go('Review')
  await app.press('Reject')
  await expect(page.getByRole('article')).toContainText('no longer waits')
  await expect(page.locator('.cm-content')).toContainText('My own rule.')
  await app.press('Undo', app.toast)
  // A change that came first would stand in the way of the undo.
  await expect(page.getByRole('article')).toContainText('Effort')

  const text = home.read(METHOD).replace('Work well.', 'Work slowly.')
  await app.elsewhere((call) => call('zones.revise', { id: 'alpha', text, reason: 'Care', confirm: true }))
  await expect(page.getByRole('article')).toContainText('Your edit is kept')
  await app.press('Approve your edit…')
  await app.dialog.locator('[type=submit]').click()
  await expect(page.locator('.cm-content')).toContainText(/Work hard.*Work slowly.*My own rule/)
  for (const key of ['ControlOrMeta+A', 'Backspace']) await page.locator('.cm-content').press(key)
  await type(`${text.replace('slowly', 'hard and slowly')}- My own rule.\n`)
  await app.press('Approve your edit…')
  await app.finish('Approve')
  expect(home.read(METHOD)).toMatch(/hard and slowly\.[^]*My own rule\. \(revised/)
  await expect(page.getByRole('heading', { name: 'Nothing to review' })).toBeVisible()
})
