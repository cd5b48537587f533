import { expect } from '@playwright/test'
import { expectAccessible } from './support/accessibility.ts'
import { test, type App } from './support/app.ts'
import { fillCard } from './support/cards.ts'

const POOL = { title: 'Pool in transaction mode', solution: 'Turn off prepared statements behind pgbouncer.' }
const CHINESE = { title: '先迁移再发布', solution: '数据库连接超时就重跑迁移' }

const addCard = (app: App, id: string, card: typeof POOL) =>
  app.elsewhere((call) => call('cards.add', { id, card }))

test('the palette, Library’s search and the matcher find a card by its words, and open it', async ({
  app,
}) => {
  const page = await app.startWith({ alpha: undefined, beta: undefined })
  // More than a page of cards comes before it.
  for (let number = 0; number < 21; number++)
    await addCard(app, 'beta', { title: `Another lesson ${number}`, solution: 'Wait.' })
  await addCard(app, 'beta', POOL)
  await addCard(app, 'alpha', CHINESE)
  const expectOpened = async (name: string) => {
    await expect(app.panel.getByRole('article', { name })).toHaveAttribute('aria-current', 'true')
    await expect(app.panel.getByRole('article', { name })).toBeInViewport()
  }

  await page.keyboard.press('ControlOrMeta+K')
  await page.keyboard.type('pgbouncer')
  await expect(app.dialog.getByRole('option')).toHaveText([`${POOL.title} beta`])
  await page.keyboard.press('Enter')
  await expectOpened(POOL.title)

  await page.getByRole('searchbox').fill('连接超时')
  await page.getByRole('region', { name: 'Cards', exact: true }).getByRole('button').click()
  await expectOpened(CHINESE.title)

  await app.useMenuBar('match')
  await app.dialog.getByRole('combobox').fill('prepared statements fail behind pgbouncer')
  await app.dialog.getByText(`Matching card: ${POOL.title}`).click()
  await expectOpened(POOL.title)
})

test('in the view of all cards, one is written for a skill that is not adopted, found, edited and undone', async ({
  app,
  home,
}) => {
  home.skill('.claude/skills/loose')
  const page = await app.startWith({ alpha: undefined })
  await addCard(app, 'alpha', CHINESE)
  await expect(app.row('loose')).toBeVisible()
  await page.getByRole('radio', { name: 'Cards' }).check()
  await app.press('New card')
  await app.dialog.getByLabel('Skill').fill('loose')
  await app.finish('Write the card')
  const form = page.getByRole('region', { name: 'New card' })
  await expect(form.getByLabel('Title')).toBeFocused()
  await fillCard(form, { Title: POOL.title, Solution: POOL.solution })
  await expectAccessible(page)
  await page.keyboard.press('ControlOrMeta+Enter')
  await expect(app.dialog).toContainText('it is adopted as part of this change')
  await app.finish('Confirm')
  const cards = page.getByRole('article')
  await expect(cards).toHaveCount(2)

  const search = page.getByRole('searchbox', { name: 'Search cards' })
  await search.fill('pgbouncer')
  await expect(cards).toHaveCount(1)
  await app.press('Edit')
  await fillCard(page.getByRole('region', { name: POOL.title }), {
    Solution: 'Use odyssey.',
    Source: 'An outage',
  })
  await app.press('Save')
  await expect(page.getByText('No card has these words')).toBeVisible()
  expect(home.read('.claude/skills/loose/references/lesson-pool-in-transaction-mode.md')).toBe(
    `# ${POOL.title}\n\n## Solution\n\nUse odyssey.\n\n## Source\n\nAn outage\n`,
  )
  await expect(app.toast).toContainText('Edit the card')
  await app.press('Undo', app.toast)
  await expect(cards).toContainText(POOL.solution)
})
