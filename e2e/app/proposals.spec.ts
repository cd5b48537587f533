import { expect } from '@playwright/test'
import { expectAccessible } from './support/accessibility.ts'
import { test, type App } from './support/app.ts'

const METHOD = '.skills-manager/skills/alpha/SKILL.md'

const propose = (app: App, from: string, to: string, reason: string) =>
  app.elsewhere(
    (call) => call('proposals.add', { id: 'alpha', text: app.home.read(METHOD).replace(from, to), reason }),
    'mcp',
  )

test('of two proposals for one line, one is approved and the other can then only be rejected', async ({
  app,
  home,
}) => {
  const page = await app.startWith({ alpha: '## Principles\n\n- Be brief.' })
  await propose(app, 'Be brief.', 'Be very brief.', 'Answers ran <b>long</b>')
  await propose(app, 'Be brief.', 'Be thorough.', 'Details went missing')
  await app.go('Review')
  const first = page.getByRole('article').filter({ hasText: 'Answers ran <b>long</b>' })
  const second = page.getByRole('article').filter({ hasText: 'Details went missing' })
  await expect(first.locator('.diff-line.added')).toContainText(['Be very brief.'])
  await expect(second.getByRole('button', { name: 'Approve…' })).toBeVisible()
  expect(home.read(METHOD)).toContain('Be brief.')

  await app.press('Approve…', first)
  await app.finish('Approve')
  expect(home.read(METHOD)).toContain('Be very brief.')
  await expect(second).toContainText('can only be rejected')
  await expect(second.getByRole('button', { name: 'Approve…' })).toHaveCount(0)
  await app.press('Reject', second)
  await expect(page.getByRole('heading', { name: 'Nothing to review' })).toBeVisible()

  await app.go('Activity')
  await expect(page.getByRole('listitem').filter({ hasText: 'by an agent, over MCP' })).toHaveCount(2)
})

test('a proposal that would pass the limit of principles is refused, and says what to do', async ({
  app,
  home,
}) => {
  const rules = Array.from({ length: 14 }, (_, index) => `- Rule ${index + 1}.`)
  const page = await app.startWith({ alpha: ['## Principles', '', ...rules].join('\n') })
  await propose(app, '- Rule 1.', '- Early rule.\n- Rule 1.', 'One at the start')
  await propose(app, '- Rule 14.', '- Rule 14.\n- Late rule.', 'One at the end')
  await app.go('Review')
  await app.press('Approve…', page.getByRole('article').filter({ hasText: 'One at the start' }))
  await app.finish('Approve')
  await expect(page.getByRole('article')).toHaveCount(1)

  await app.press('Approve…')
  await expect(page.getByRole('article').getByRole('alert')).toContainText(/15.*It was not approved/)
  expect(home.read(METHOD)).not.toContain('Late rule.')
  await expectAccessible(page)
  await app.press('Open SKILL.md')
  await expect(app.panel).toContainText('15 of 15 principles')
})

test('a double click, or Enter held down, counts once', async ({ app, home }) => {
  const page = await app.startWith({ alpha: '## Principles\n\n- Be brief.' })
  const { mouse, keyboard } = page
  const clickAgain = async () => {
    await mouse.down({ clickCount: 2 })
    await mouse.up({ clickCount: 2 })
  }
  await app.press('Which skill would handle this?')
  await app.dialog.waitFor()
  await clickAgain()
  await expect(app.dialog).toBeVisible()
  await mouse.click(5, 5)
  await expect(app.dialog).toHaveCount(0)

  await propose(app, 'Be brief.', 'Be short.', 'One')
  await propose(app, 'Be brief.', 'Be terse.', 'Two')
  await app.go('Review')
  const proposals = page.getByRole('article')
  await expect(proposals).toHaveCount(2)
  await app.press('Reject', proposals.first())
  await expect(proposals).toHaveCount(1)
  await clickAgain()

  await proposals.getByRole('button', { name: 'Approve…' }).focus()
  await keyboard.down('Enter')
  await expect(app.dialog.getByLabel('Reason')).toBeFocused()
  await keyboard.down('Enter')
  await keyboard.up('Enter')
  await app.finish('Cancel')
  expect(home.read(METHOD)).toContain('Be brief.')
  expect(await app.elsewhere((call) => call('review.count', {}))).toBe(1)
})
