import { expect } from '@playwright/test'
import { cliFor } from '#support/cli.ts'
import { expectAccessible } from './support/accessibility.ts'
import type { App } from './support/app.ts'
import { fillCard } from './support/cards.ts'
import { test } from './support/model.ts'

const METHOD = '## Principles\n\n- Deploy on Fridays.'
const THROUGH_LINK = '.claude/skills/deploy/SKILL.md'
const TITLE = 'Check the lock file'
const SAME_PROBLEM = [
  'The build used an old version because the lock file was not updated',
  'Lock file was not updated, so the build used the old version again',
  'Old version in the build: the lock file was not updated',
]

/** As an agent does it: the real command line, with the conversation in its environment. */
const noteFrom = ({ home }: App, conversation: string, text: string) =>
  cliFor(home, { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: conversation }).ok('note', 'deploy', text)

const notesOf = ({ page }: App) => page.getByRole('region', { name: 'Notes', exact: true })
const draftsOf = ({ page }: App) => page.getByRole('region', { name: /^Draft:/ })
const inReview = async (app: App) =>
  (await app.elsewhere((call) => call('review.list', {}))).filter(({ kind }) => kind === 'proposal')

async function distilIntoOneCard(app: App) {
  await app.go('Review')
  await expect(app.page.getByRole('main')).toContainText('3 notes are not on a card yet')
  await app.press('deploy')
  await expect(notesOf(app).getByRole('listitem')).toHaveCount(3)
  await app.press('Distil…')
  await expect(app.dialog).toContainText('at no cost')
  await app.finish('Distil')
  await expect(draftsOf(app)).toHaveCount(1)
  await expect(draftsOf(app).getByLabel('Problem')).toHaveValue(/lock file/i)
  await fillCard(draftsOf(app))
  await expectAccessible(app.page)
  await app.press('Save', draftsOf(app))
  await expect(app.panel.getByRole('article')).toHaveCount(1)
  return app.panel.getByRole('article', { name: TITLE })
}

test('notes from three conversations become a card, then a dated principle that rolls back', async ({
  app,
  home,
}) => {
  const page = await app.startWith({ deploy: METHOD })
  await app.elsewhere((call) =>
    call('targets.switch', { ids: ['deploy'], tools: ['claude-code'], to: 'on', confirm: true }),
  )
  expect(home.isLink('.claude/skills/deploy')).toBe(true)
  const before = home.read(THROUGH_LINK)
  for (const [index, text] of SAME_PROBLEM.entries()) noteFrom(app, `talk-${index}`, text)

  const card = await distilIntoOneCard(app)
  await expect(card).toContainText('Noted 3 of 3 times')
  await app.press('A proposal waits in Review', card)
  const proposal = page.getByRole('article').filter({ hasText: TITLE })
  for (const text of SAME_PROBLEM) await expect(proposal).toContainText(text)
  expect(home.read(THROUGH_LINK)).toBe(before)

  const speak = (language: 'en' | 'zh-CN') => app.elsewhere((call) => call('settings.update', { language }))
  const reason = `卡片“${TITLE}”的问题已出现 3 次`
  await speak('zh-CN')
  await expect(proposal.locator('.reason')).toHaveText(reason)
  await speak('en')

  await app.press('Approve…', proposal)
  await app.finish('Approve')
  expect(home.read(THROUGH_LINK)).toMatch(/^- .*commit the lock file.* \(revised \d{4}-\d\d-\d\d\)$/m)

  await app.go('Library')
  await app.panel.getByRole('tab', { name: 'History' }).click()
  await speak('zh-CN')
  await expect(app.panel.locator('.iteration').first()).toContainText(reason)
  await speak('en')
  await app.panel.getByRole('button', { name: 'Roll back…' }).first().click()
  await app.finish('Roll back')
  expect(home.read(THROUGH_LINK)).toBe(before)
  expect(await inReview(app)).toEqual([])
})

test('three repeats in one conversation propose nothing, until a person adds two occasions', async ({
  app,
  home,
}) => {
  const page = await app.startWith({ deploy: METHOD })
  for (const text of SAME_PROBLEM) noteFrom(app, 'one-talk', text)
  const card = await distilIntoOneCard(app)
  await expect(card).toContainText('Noted 1 of 3 times')
  expect(await inReview(app)).toEqual([])

  await app.panel.getByRole('textbox', { name: 'Jot a note' }).fill('Stale <b>pins</b> bit us')
  await page.keyboard.press('Enter')
  await expect(notesOf(app)).toContainText('Stale <b>pins</b> bit us')
  await app.willChooseFromMenu(`An occurrence of “${TITLE}”`)
  await app.press('More actions', notesOf(app))
  await expect(card).toContainText('Noted 2 of 3 times')
  expect(await inReview(app)).toEqual([])

  await page.keyboard.press('ControlOrMeta+K')
  await page.keyboard.type('jot')
  await page.keyboard.press('Enter')
  await expect(app.dialog.getByLabel('What went wrong')).toBeFocused()
  await page.keyboard.type('Yesterday’s packages shipped')
  await page.keyboard.press('Enter')
  await app.press('More actions', notesOf(app))
  await expect(card).toContainText('Noted 3 of 3 times')
  expect(await inReview(app)).toHaveLength(1)

  await app.press('5 notes', card)
  await expectAccessible(page)
  await app.willChooseFromMenu('Remove note')
  await app.press('More actions', card.getByRole('listitem').first())
  await expect(card).toContainText('Noted 2 of 3 times')

  const cardMenu = card.getByRole('button', { name: 'More actions' }).first()
  await app.willChooseFromMenu('Make an eval case…')
  await cardMenu.click()
  await app.finish('Add')
  expect(home.read('.skills-manager/skills/deploy/evals/evals.json')).toContain('A dependency is upgraded.')

  await app.press('Add…', page.getByRole('region', { name: 'Let agents jot notes' }))
  await app.finish('Add')
  await expect(app.row('dev-lessons')).toBeVisible()

  await app.willChooseFromMenu('Contradicts a principle…')
  await cardMenu.click()
  await app.dialog.getByRole('radio', { name: 'Deploy on Fridays.' }).check()
  await expectAccessible(page)
  await app.finish('Propose a revision')
  await app.go('Review')
  await expect(page.locator('.diff-line.removed')).toContainText(['Deploy on Fridays.'])
})

test('a model drafts only after its cost is shown, and an edited draft outlasts the app', async ({
  app,
  model,
}) => {
  const drafted = { title: 'Pin the base image', problem: 'The image changed overnight.' }
  const answers = [{ status: 404, text: 'No such model' }, { groups: [{ notes: [1], card: drafted }] }]
  const { env, requests } = await model(() => answers.shift())
  await app.elsewhere((call) => call('settings.update', { testModel: 'claude-haiku-4-5' }))
  await app.startWith({ deploy: METHOD }, env)
  noteFrom(app, 'talk', 'The base image moved under us')
  await app.open('deploy', 'Cards')

  await app.press('Distil…')
  await expect(app.dialog).toContainText(/sent to claude-haiku-4-5.*Estimate.*\$0\.\d+/)
  expect(requests).toEqual([])
  await app.finish('Distil')
  await expect(notesOf(app).getByRole('alert')).toContainText('No such model')

  await app.press('Distil…')
  await app.finish('Distil')
  await expect(notesOf(app)).toContainText(/Drafted by claude-haiku-4-5 \(\$0\.\d+/)
  await draftsOf(app).getByLabel('Solution').fill('Name its digest.')
  expect(await app.elsewhere((call) => call('cards.list', { id: 'deploy' }))).toEqual([])

  await app.restart()
  await app.open('deploy', 'Cards')
  await app.press('Save', draftsOf(app))
  await expect(app.panel.getByRole('article', { name: drafted.title })).toContainText('Name its digest.')
  await expect(notesOf(app)).toHaveCount(0)
})
