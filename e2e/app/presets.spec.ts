import { expect } from '@playwright/test'
import { writeClaudeTurn } from '#support/captures.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test, type App } from './support/app.ts'

/** Claude Code holds Daily, and also has a skill that is not adopted. */
async function start(app: App) {
  app.home.skill('.claude/skills/stray')
  writeClaudeTurn(app.home, Date.now(), [{ tool: 'Skill', input: { skill: 'beta' } }])
  const page = await app.startWith({ alpha: undefined, beta: undefined, gamma: undefined })
  await app.elsewhere(async (call) => {
    await call('presets.create', { name: 'Daily', ids: ['alpha', 'beta'] })
    await call('presets.create', { name: 'Writing', ids: ['gamma'] })
    await call('targets.apply', { presets: ['Daily'], tools: ['claude-code'] })
    await call('app.scan', {})
  })
  return page
}

for (const screen of ['Presets', 'Tools and projects']) {
  test(`a tool's preset is switched in three clicks by way of ${screen}`, async ({ app, home }) => {
    const page = await start(app)
    await page.evaluate(() => {
      let clicks = 0
      document.addEventListener('click', () => (document.body.dataset.clicks = String(++clicks)), true)
    })
    await app.go(screen)
    await app.press('Use Writing in Claude Code')
    await expect(app.dialog.locator('.notice').first()).toContainText(
      /Removes beta, used \w+, from Claude Code/,
    )
    await expect(app.dialog.getByRole('checkbox', { name: /^List only/ })).toBeChecked()
    await app.finish('Apply')

    await expect(page.locator('body')).toHaveAttribute('data-clicks', '3')
    expect(home.list('.claude/skills')).toEqual(['gamma', 'stray'])
    expect(JSON.parse(home.read('.claude/settings.json')).skillOverrides).toEqual({
      stray: 'user-invocable-only',
    })
  })
}

test('the picker offers a found skill, and one plan adopts and links it', async ({ app, home }) => {
  home.skill('.gemini/skills/found')
  await start(app)
  await app.go('Presets')
  await app.press('Add skills')
  const row = app.dialog.getByRole('listitem').filter({ hasText: 'found' })
  await expect(row).toContainText('Will be adopted')
  await row.getByRole('checkbox').check()
  await app.press('Add', app.dialog)
  await expect(app.dialog).toContainText('Adds found to Claude Code.')
  await app.finish('Confirm')
  expect([home.isLink('.claude/skills/found'), home.isLink('.gemini/skills/found')]).toEqual([true, true])

  await app.press('Undo', app.toast)
  await expect(app.toast).toContainText('Undo: Add found')
  expect([home.has('.claude/skills/found'), home.isLink('.gemini/skills/found')]).toEqual([false, false])
})

test('the matrix is walked and switched by keyboard, beyond the rows in view', async ({ app, home }) => {
  for (let index = 10; index < 90; index++) home.skill(`source/zz-${index}`)
  const page = await start(app)
  await app.elsewhere((call) => call('projects.add', { path: home.mkdir('shop') }))
  await app.go('Presets')
  await page.getByRole('tab', { name: 'Skills by tool' }).click()
  const cell = (name: string) => page.getByRole('button', { name, exact: true })
  await expect(cell('beta in Claude Code · shop')).toHaveAttribute('aria-pressed', 'true')
  await expectAccessible(page)

  await page.getByRole('searchbox').fill('zz')
  await expect(cell('beta in Claude Code')).toHaveCount(0)
  for (const key of ['Tab', 'Tab', 'ControlOrMeta+End', 'ArrowRight']) await page.keyboard.press(key)
  const focused = page.locator(':focus')
  await expect(focused).toBeInViewport()
  await expect(page.locator('tr:focus-within')).toHaveAttribute('aria-rowindex', '81')
  const id = await page.locator('tr:focus-within th button').innerText()
  await page.keyboard.press('Space')
  await expect(cell(`${id} in Claude Code · shop`)).toHaveAttribute('aria-pressed', 'true')
  expect([home.isLink(`shop/.claude/skills/${id}`), home.has(`.claude/skills/${id}`)]).toEqual([true, false])

  await expect(focused).toHaveAttribute('aria-busy', 'false')
  await page.keyboard.press('Space')
  await expect(cell(`${id} in Claude Code · shop`)).toHaveAttribute('aria-pressed', 'false')
  expect(home.has(`shop/.claude/skills/${id}`)).toBe(false)
})
