import { expect } from '@playwright/test'
import { test } from './support/app.ts'
import { fillCard } from './support/cards.ts'

const ENTRY = '.skills-manager/skills/alpha/SKILL.md'
const NOTES = '.skills-manager/skills/alpha/references/notes.md'
const FIFTEEN = `## Principles\n\n${Array.from({ length: 15 }, (_, index) => `- Rule ${index + 1}.`).join('\n')}`

test('an outside edit appears in the open window, and is reverted or approved in Review', async ({
  app,
  home,
}) => {
  const page = await app.startWith({ alpha: 'Approved text.' })
  const approved = home.read(ENTRY)
  await app.open('alpha', 'SKILL.md')
  await expect(app.panel).toContainText('Approved text.')
  home.write(ENTRY, `${approved}Slipped in.\n`)
  await expect(app.panel.locator('.markdown')).toContainText('Slipped in.')
  await expect(app.row('alpha')).toContainText('Changed outside')
  await app.press('Revert…')
  await app.finish('Revert')
  expect(home.read(ENTRY)).toBe(approved)

  home.write(ENTRY, `${approved}Worth keeping.\n`)
  await expect(app.row('alpha')).toContainText('Changed outside')
  await app.go('Review')
  await expect(page.locator('.diff-line.added')).toContainText(['Worth keeping.'])
  await app.press('Approve…')
  await app.dialog.getByLabel('Reason').fill('It is right')
  await app.finish('Approve')
  await expect(page.getByRole('heading', { name: 'Nothing to review' })).toBeVisible()
  expect(home.read(ENTRY)).toMatch(/Worth keeping\.\n+<!--.*\d{4}-\d\d-\d\d/)
})

test('saving over a file that changed offers a merge, and keeps its line endings', async ({ app, home }) => {
  home.write('source/alpha/references/notes.md', 'one\r\ntwo\r\nthree\r\n')
  await app.startWith({ alpha: undefined })
  await app.open('alpha', 'Files')
  await app.typeAtEnd('mine\n')
  home.write(NOTES, 'theirs\r\ntwo\r\nthree\r\n')
  await app.press('Save')
  await expect(app.dialog.locator('.diff-line.added')).toContainText('theirs')
  expect(home.read(NOTES)).not.toContain('mine')
  await app.finish('Merge into my draft')
  await app.press('Save')
  await expect.poll(() => home.read(NOTES)).toBe('theirs\r\ntwo\r\nthree\r\nmine\r\n')
})

test('overlapping edits must be settled before they are saved', async ({ app, home }) => {
  home.write('source/alpha/references/notes.md', 'one\n')
  await app.startWith({ alpha: undefined })
  await app.open('alpha', 'Files')
  await app.typeAtEnd('mi')
  home.write(
    '.skills-manager/skills/alpha/ahead.md',
    'A file that sorts first must not take over the editor.',
  )
  await expect(app.panel.getByRole('button', { name: 'ahead.md' })).toBeVisible()
  await app.page.keyboard.insertText('ne\n')
  home.write(NOTES, 'one\ntheirs\n')
  await app.press('Save')
  await app.finish('Merge into my draft')
  await expect(app.panel.locator('.cm-content')).toContainText(/<{7}.*mine.*theirs/)
  await app.press('Save')
  await expect(app.toast).toContainText('Choose between the lines')
  expect(home.read(NOTES)).toBe('one\ntheirs\n')
})

test('files are made and deleted, and cards retired and pointed to', async ({ app, home }) => {
  await app.startWith({ alpha: undefined })
  await app.open('alpha', 'Files')
  await app.press('New file')
  await app.dialog.getByRole('textbox').fill('references/notes.md')
  await app.finish('Create')
  await app.typeAtEnd('A note.')
  await app.press('Save')
  await expect.poll(() => home.read(NOTES)).toBe('A note.')
  await app.press('Delete this file')
  await expect.poll(() => home.has(NOTES)).toBe(false)
  await app.press('New file')
  await app.dialog.getByRole('textbox').fill('SKILL.md')
  await app.finish('Create')
  await expect(app.panel).toContainText('Protected core')

  await app.open('alpha', 'Cards')
  await app.press('New card')
  await fillCard(app.panel)
  await app.press('Save')
  await app.press('Add the line…')
  await app.finish('Confirm')
  expect(home.read(ENTRY)).toContain('references/LESSONS.md')
  await app.press('Retire')
  await expect(app.panel.getByRole('article')).toContainText('Retired')
})

test.describe('a sixteenth principle', () => {
  test.beforeEach(async ({ app, home }) => {
    await app.startWith({ alpha: FIFTEEN })
    await app.open('alpha', 'SKILL.md')
    await app.press('Edit')
    await app.typeAtEnd('- One too many.\n')
    await expect(app.panel).toContainText('16 of 15 principles')
    await app.press('Review change…')
    await expect(app.dialog).toContainText('the limit is 15')
    expect(home.read(ENTRY)).not.toContain('One too many.')
  })

  test('fits once two are merged', async ({ app, home }) => {
    for (const name of ['Rule 1.', 'Rule 3.']) await app.dialog.getByRole('checkbox', { name }).check()
    await app.dialog.getByLabel('The two as one').fill('Rules 1 and 3.')
    await app.finish('Merge in my draft')
    await app.press('Review change…')
    await app.dialog.getByLabel('Reason').fill('Make room')
    await app.finish('Confirm')
    expect(home.read(ENTRY)).toMatch(/- Rules 1 and 3\. \(revised .*\n- Rule 2\.\n- Rule 4\.[^]*One too many/)
  })

  test('fits once one is demoted to a card', async ({ app, home }) => {
    await app.dialog.getByRole('radio', { name: 'Demote one to a card' }).check()
    await app.dialog.getByRole('checkbox', { name: 'Rule 2.' }).check()
    await fillCard(app.dialog, { Scenario: 'a', Problem: 'b', 'Root cause': 'c', 'Anti-pattern': 'd' })
    await app.finish('Make the card')
    await expect(app.panel).toContainText('15 of 15 principles')
    await expect(app.panel.locator('.cm-content')).not.toContainText('Rule 2.')
    expect(home.read('.skills-manager/skills/alpha/references/lesson-rule-2.md')).toContain('Rule 2.')
  })
})

test('unsaved edits outlast navigation, a restart and Discard', async ({ app, home }) => {
  await app.startWith({ alpha: undefined, beta: undefined })
  await app.open('alpha', 'Cards')
  await app.press('New card')
  await fillCard(app.panel, { Title: 'Half a card' })
  await app.open('alpha', 'SKILL.md')
  await app.press('Edit')
  await app.typeAtEnd('Half a thought')
  await app.open('beta', 'SKILL.md')
  await expect(app.panel).not.toContainText('Half a thought')

  await app.restart()
  await expect(app.row('alpha')).toContainText('Unsaved')
  await app.open('alpha', 'Cards')
  await expect(app.panel.getByLabel('Title')).toHaveValue('Half a card')
  await app.open('alpha', 'SKILL.md')
  await app.press('Discard')
  await expect(app.panel.locator('.markdown')).not.toContainText('Half a thought')
  await app.press('Undo', app.toast)
  await expect(app.panel.locator('.cm-content')).toContainText('Half a thought')
  expect(home.read(ENTRY)).not.toContain('Half a thought')
})

test('a skill whose folder is gone comes back from its history', async ({ app, home }) => {
  await app.startWith({ alpha: 'Worth keeping.' })
  await app.open('alpha')
  home.delete('.skills-manager/skills/alpha')
  await expect(app.row('alpha')).toContainText('Folder missing')
  await app.go('Review')
  await app.press('Restore…')
  await app.finish('Restore')
  expect(home.read(ENTRY)).toContain('Worth keeping.')
})

test('a card that someone else edits meanwhile keeps both texts', async ({ app, home }) => {
  const card = '.skills-manager/skills/alpha/references/lesson-by-hand.md'
  home.write(
    'source/alpha/references/lesson-by-hand.md',
    '# By hand\n\n## Problem\n\nOld.\n\n## Aside\n\nExtra.\n',
  )
  await app.startWith({ alpha: undefined })
  await app.open('alpha', 'Cards')
  await app.press('Edit')
  await fillCard(app.panel, { Problem: 'Mine.' })
  home.write(card, home.read(card).replace('Old.', 'Theirs.'))
  await app.press('Merge into my draft')
  await app.press('Save')
  await expect.poll(() => home.read(card)).toMatch(/Theirs\.\n\nMine\.[^]*Extra\./)
})
