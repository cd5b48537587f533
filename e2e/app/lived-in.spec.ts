import { expect } from '@playwright/test'
import { DAY_MS } from '#shared/score.ts'
import { writeClaudeTurn } from '#support/captures.ts'
import type { Home } from '#support/home.ts'
import { test } from './support/app.ts'
import { fillCard } from './support/cards.ts'

const STEPS = '1. Read the diff.\n2. Run the tests.'
const RULE = 'Flag any TODO that has no ticket.'
const CARD = { Title: 'Pool in transaction mode', Solution: 'Turn off prepared statements behind pgbouncer.' }

/** Two skills in use and three idle ones, with identical copies, an edited copy and an unused plugin. */
function clutter(home: Home) {
  home.skill('.claude/skills/review', STEPS)
  home.skill('.codex/skills/review', `${STEPS}\n\n${RULE}`)
  for (const name of ['postgres', 'idle', 'spare']) home.skill(`.claude/skills/${name}`)
  for (const name of ['postgres', 'idle', 'odd']) home.skill(`.codex/skills/${name}`)
  const plugin = '.claude/plugins/cache/market/kit/1.0.0'
  home.skill(`${plugin}/skills/draw`)
  const plugins = { 'kit@market': [{ scope: 'user', installPath: home.path(plugin) }] }
  home.write('.claude/plugins/installed_plugins.json', JSON.stringify({ version: 2, plugins }))
  home.write('.claude/settings.json', '{"enabledPlugins":{"kit@market":true}}')
  for (const [days, skill] of [
    [20, 'review'],
    [2, 'postgres'],
    [1, 'review'],
  ] as const)
    writeClaudeTurn(home, Date.now() - days * DAY_MS, [{ tool: 'Skill', input: { skill } }])
}

test('a messy home is tidied, a copy is kept, a preset is edited, and a card is found', async ({
  app,
  home,
}) => {
  clutter(home)
  const page = await app.start()
  const hidden = () => Object.keys(JSON.parse(home.read('.claude/settings.json')).skillOverrides).sort()

  await test.step('first launch to tidy takes at most five clicks', async () => {
    await page.evaluate(() => {
      let clicks = 0
      document.addEventListener('pointerdown', () => (document.body.dataset.clicks = String(++clicks)))
    })
    await expect(page.getByRole('region', { name: 'Tools on this computer' })).toContainText(
      /Claude Code\D+5 skills/,
    )
    await app.press('Tidy…')
    await expect(app.dialog.getByRole('article', { name: 'Claude Code' })).toContainText(
      '5 → 2 skills listed',
    )
    await app.finish('Tidy')
    await expect(page.locator('.sidebar')).toBeVisible()
    expect(Number(await page.locator('body').getAttribute('data-clicks'))).toBeLessThanOrEqual(5)
    expect(hidden()).toEqual(['draw', 'idle', 'spare'])
    expect(home.list('.codex/skills')).toEqual(['postgres', 'review'])
  })

  await test.step('the edited copy is compared and kept for both tools', async () => {
    await page.getByRole('searchbox').fill('review')
    await expect(app.names).toHaveCount(2)
    for (const box of await page.locator('tbody').getByRole('checkbox').all()) await box.check()
    await app.press('Compare…')
    await expect(app.dialog.getByRole('region', { name: 'SKILL.md' })).toContainText(RULE)
    await app.press('Keep this one…', app.dialog.getByRole('region', { name: /^review./ }))
    await app.finish('Keep it')
    await expect(app.names).toHaveCount(1)
    await expect(page.locator('tbody .cell-uses')).toHaveText('2')
    for (const tool of ['.claude', '.codex'])
      expect(home.read(`${tool}/skills/review/SKILL.md`)).toContain(RULE)
    await page.getByRole('searchbox').clear()
  })

  await test.step('a hidden skill is listed again from its page', async () => {
    await app.open('spare')
    await app.press('List it again', app.panel)
    await expect.poll(hidden).toEqual(['draw', 'idle'])
  })

  await test.step('the links follow an edit of the preset', async () => {
    await app.go('Presets')
    const members = page.getByRole('list', { name: 'Skills' }).getByRole('listitem')
    await expect(members.filter({ hasText: 'idle' })).toContainText('Hidden')
    await app.press('Add skills')
    await app.dialog.getByRole('checkbox', { name: /^odd/ }).check()
    await app.finish('Add')
    await expect.poll(() => home.isLink('.claude/skills/odd')).toBe(true)
    await members.filter({ hasText: 'odd' }).getByRole('button').last().click()
    await expect.poll(() => home.has('.claude/skills/odd')).toBe(false)
    expect(hidden()).toEqual(['draw', 'idle'])
  })

  await test.step('a card is written, and the palette finds it by its words', async () => {
    await app.go('Library')
    await app.open('postgres', 'Cards')
    await app.press('New card', app.panel)
    await fillCard(page.getByRole('region', { name: 'New card' }), CARD)
    await app.press('Save')
    await expect(app.toast).toContainText(CARD.Title)
    await app.go('Insights')
    await page.keyboard.press('ControlOrMeta+K')
    await page.keyboard.type('pgbouncer')
    await expect(app.dialog.getByRole('option')).toHaveText([`${CARD.Title} postgres`])
    await page.keyboard.press('Enter')
    await expect(app.panel.getByRole('article', { name: CARD.Title })).toContainText(CARD.Solution)
  })
})
