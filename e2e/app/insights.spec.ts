import { appendFileSync } from 'node:fs'
import { expect } from '@playwright/test'
import { DAY_MS } from '#shared/score.ts'
import type { Home } from '#support/home.ts'
import { claudeUse } from '../../scripts/demo/transcripts.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test, type App } from './support/app.ts'

const section = (app: App, name: string) => app.page.getByRole('region', { name })

function recordUse(home: Home, skill: string, daysAgo: number) {
  const at = new Date(Date.now() - daysAgo * DAY_MS)
  appendFileSync(
    `${home.mkdir('.claude/projects/shop')}/session.jsonl`,
    claudeUse({ home: home.root, cwd: home.mkdir('shop'), skill, at, interrupted: false }, 'session'),
  )
}

test('a use appears as its transcript grows, and days before observation are not zeros', async ({
  app,
  home,
}) => {
  recordUse(home, 'alpha', 3)
  const page = await app.startWith({ alpha: undefined, beta: undefined })
  await page.keyboard.press('ControlOrMeta+5')
  const legend = page.getByRole('list', { name: 'Legend' }).getByRole('listitem')
  await expect(legend).toHaveText(['alpha1', 'Not observed'])

  // Twice, because the scan at launch may still be there to find the first.
  for (const count of [1, 2]) {
    recordUse(home, 'beta', 0)
    await expect(legend.filter({ hasText: 'beta' })).toHaveText(`beta${count}`, { timeout: 60_000 })
  }

  await page.getByRole('radio', { name: '7 days' }).click()
  const days = page.locator('.chart-day')
  await expect(days).toHaveCount(7)
  await days.last().hover()
  await expect(page.getByRole('tooltip')).toContainText('beta2')
  await days.first().hover()
  await expect(page.getByRole('tooltip')).toContainText('Not observed')

  await page.getByRole('radio', { name: 'Project' }).click()
  await expect(legend.first()).toHaveText('shop3')
  await page.getByRole('radio', { name: 'Tool' }).click()
  await expect(legend.first()).toHaveText('Claude Code3')
  await app.press('Show as a table')
  const totals = page.locator('.use-table td:first-of-type')
  await expect(totals).toHaveText(['2', '0', '0', '1', 'Not observed', 'Not observed', 'Not observed'])
})

test('with nothing observed, Insights leads to connecting a tool', async ({ app }) => {
  const page = await app.startWith({ alpha: undefined })
  await app.useMenuBar('insights')
  await expect(section(app, 'Use over time')).toContainText('No use has been observed yet')
  await expect(section(app, 'Unused')).toContainText('No tool lists a skill that has gone unused')
  await app.press('Connect an agent')
  await expect(page.getByRole('switch', { name: 'Connect Claude Code' })).toBeFocused()
})

test('a patrol that could not run is the first finding, until it is ended', async ({ app, home }) => {
  const page = await app.startWith({ alpha: undefined })
  home.write('.skills-manager/skills/alpha/tests/behavior/a.yaml', 'prompt: Hi\nassertions: [It greets]\n')
  await app.elsewhere(async (call) => {
    await call('patrols.set', { id: 'alpha', everyDays: 7, confirm: true })
    await call('patrols.run', {})
  })
  await app.go('Insights')
  const patrols = section(app, 'Patrols that did not pass')
  await expect(patrols.getByRole('article', { name: 'alpha' })).toContainText(/Could not run.*judge/)
  await expectAccessible(page)
  await app.press('End patrol', patrols)
  await expect(patrols).toBeHidden()
})

test('unused, overlapping and failing skills are each dealt with from their row', async ({ app, home }) => {
  await app.startDemo()
  await app.go('Insights')
  const unused = section(app, 'Unused').getByRole('article', { name: 'Claude Code', exact: true })
  await expect(unused).toContainText(/2 skills unused in the \d+ days observed cost \d+ tokens/)
  await app.press('2 skills', unused)
  await app.press('Hide changelog')
  await app.finish('Tidy')
  await expect(unused).toContainText('1 skill unused')
  await app.press('Hide…', unused)
  await app.finish('Tidy')
  await expect(unused).toBeHidden()
  expect(Object.keys(JSON.parse(home.read('.claude/settings.json')).skillOverrides)).toEqual([
    'changelog',
    'clean-csv',
  ])

  await app.press('Compare…', section(app, 'Overlapping'))
  await app.dialog.getByRole('button', { name: 'Keep this one…' }).first().click()
  await app.finish('Keep it')
  await expect(section(app, 'Overlapping')).toContainText('No two skills are much alike.')
  expect(home.has('.skills-manager/skills/changelog')).toBe(false)

  await app.press('Turn off in storefront…', section(app, 'Failing'))
  await app.finish('Confirm')
  expect(home.list('code/storefront/.claude/skills')).toEqual(['docker-image', 'sql-migration'])
  await app.press('Open SKILL.md', section(app, 'Failing'))
  await expect(app.panel).toHaveAccessibleName('react-component')
})

test('one step leads from everything linked to the Top 20 plus the matcher', async ({ app, home }) => {
  const page = await app.startWith(
    Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`skill-${index}`, undefined])),
  )
  await app.elsewhere(async (call) => {
    await call('presets.create', { name: 'Everything', all: true })
    await call('targets.apply', { presets: ['Everything'], tools: ['claude-code'], confirm: true })
    for (let index = 0; index < 22; index++)
      await call('skills.rate', { id: `skill-${index}`, rating: 'good' })
  })
  await app.go('Insights')
  const cost = section(app, 'Context cost')
  await expect(cost).toContainText('Sees 30 skills')
  await app.press('Keep only the Top 20…')
  await app.finish('Tidy')
  await expect(cost).toContainText('Sees 20 skills')
  await expect(cost.getByRole('button', { name: /Top 20/ })).toHaveCount(0)
  expect(Object.keys(JSON.parse(home.read('.claude/settings.json')).skillOverrides)).toHaveLength(10)
  await app.go('Tools and projects')
  await expect(page.getByRole('switch', { name: 'Connect Claude Code' })).toBeChecked()
})
