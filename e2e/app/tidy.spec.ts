import { expect } from '@playwright/test'
import { DAY_MS } from '#shared/score.ts'
import { writeClaudeTurn } from '#support/captures.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/app.ts'

test('first launch to tidied takes at most five clicks, and one more undoes it', async ({ app, home }) => {
  const plugin = '.claude/plugins/cache/market/kit/1.0.0'
  for (const name of ['review', 'idle', 'spare']) home.skill(`.claude/skills/${name}`)
  for (const name of ['review', 'odd']) home.skill(`.codex/skills/${name}`)
  for (const name of ['plan', 'draw']) home.skill(`${plugin}/skills/${name}`)
  home.write(`${plugin}/commands/ship.md`, 'Ship it.')
  const plugins = { 'kit@market': [{ scope: 'user', installPath: home.path(plugin) }] }
  home.write('.claude/plugins/installed_plugins.json', JSON.stringify({ version: 2, plugins }))
  const before = '{"enabledPlugins":{"kit@market":true}}'
  home.write('.claude/settings.json', before)
  for (const days of [20, 1])
    writeClaudeTurn(home, Date.now() - days * DAY_MS, [{ tool: 'Skill', input: { skill: 'review' } }])

  const page = await app.start()
  await page.evaluate(() => {
    let clicks = 0
    document.addEventListener('pointerdown', () => (document.body.dataset.clicks = String(++clicks)))
  })
  await app.press('Tidy…')
  const claude = app.dialog.getByRole('article', { name: 'Claude Code' })
  await expect(claude).toContainText(/5 → 3 skills listed.*Keeps 1 in use: review/)
  await expect(app.dialog.getByRole('article', { name: 'Codex' })).toContainText(
    'what you used in other tools',
  )
  await expectAccessible(page)
  await app.dialog.getByRole('checkbox', { name: /plugin kit.*Its commands go too: ship/ }).check()
  await expect(claude).toContainText('5 → 1 skills listed')
  await app.finish('Tidy')
  await expect(page.locator('.sidebar')).toBeVisible()

  expect(Number(await page.locator('body').getAttribute('data-clicks'))).toBeLessThanOrEqual(5)
  const { skillOverrides, enabledPlugins } = JSON.parse(home.read('.claude/settings.json'))
  expect(Object.keys(skillOverrides).sort()).toEqual(['draw', 'idle', 'plan', 'spare'])
  expect([enabledPlugins, home.list('.codex/skills')]).toEqual([{ 'kit@market': false }, ['review']])

  await app.press('Undo', app.toast)
  await expect.poll(() => home.read('.claude/settings.json')).toBe(before)
  await expect.poll(() => home.list('.codex/skills')).toEqual(['odd', 'review'])
})

test('the demo opens on a home that is worth tidying, and then has nothing left to tidy', async ({
  app,
  home,
}) => {
  await app.startDemo({ cluttered: true })
  await app.press('Tidy…')
  await expect(app.dialog).toContainText(/Merges \d+ identical copies.*Keeps every version of commit-message/)
  await app.dialog.getByText('Show every change').click()
  await app.dialog.getByText('Hidden in Claude Code').click()
  await expect(app.dialog.getByText(/ab-test-plan, accessibility-audit/).first()).toBeVisible()
  await app.finish('Tidy')
  expect(home.read('.cursor/skills/commit-message/SKILL.md')).toContain('ticket number')

  await app.useMenuBar('tidy')
  await expect(app.dialog).toContainText('Everything is tidy.')
  await expect(app.dialog.getByRole('button', { name: 'Tidy', exact: true })).toBeDisabled()
})
