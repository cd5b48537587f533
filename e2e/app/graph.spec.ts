import { expect } from '@playwright/test'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/app.ts'

test('the graph is walked by keyboard, and a changed output first shows who depends on it, or waits in Review', async ({
  app,
  home,
}) => {
  const page = await app.startWith({
    'fetch-prices': 'Ask the exchange.\n\n## Output\n\n- `close`: the last price',
    'weekly-report': 'Run the fetch-prices skill, and chart each `close` <b>boldly</b>.',
    digest: 'Run the weekly-report skill.',
    newsletter: 'This is shorter than the weekly-report skill.',
  })
  await app.go('Dependencies')
  await expect(page.getByRole('region', { name: 'Around weekly-report' })).toContainText('4 skills')
  await page.getByRole('checkbox', { name: 'Names' }).uncheck()
  await expect(page.getByRole('region', { name: 'Around' })).toContainText('3 skills')
  await page.getByRole('checkbox', { name: 'Names' }).check()
  await expectAccessible(page)

  await page.getByRole('searchbox', { name: 'Find a skill' }).fill('weekly')
  await page.keyboard.press('Enter')
  const diagram = page.getByRole('figure')
  await expect(diagram.getByRole('button')).toHaveText([
    /digest/,
    /newsletter/,
    'weekly-report',
    /fetch-prices/,
  ])
  await expect(diagram.getByRole('button', { name: 'weekly-report' })).toBeFocused()
  await page.keyboard.press('ArrowRight')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('region', { name: 'through others' }).getByRole('button')).toHaveText([
    'digest',
  ])
  await expect(page.getByRole('region', { name: 'Its output' })).toContainText('close')
  await expect(page.getByRole('region', { name: 'Evidence' })).toContainText('<b>boldly</b>')
  await expectAccessible(page)

  await page.keyboard.press('Enter')
  await expect(app.panel.getByRole('region', { name: 'Dependencies' })).toContainText('Called by')
  await app.elsewhere((call) => call('zones.protect', { id: 'fetch-prices', protect: false, confirm: true }))
  await app.panel.getByRole('tab', { name: 'SKILL.md' }).click()
  await expect(app.panel.getByRole('button', { name: /^Protect/ })).toBeVisible()
  await app.press('Edit', app.panel)
  await app.typeAtEnd('- `volume`: shares traded\n')
  await page.keyboard.press('ControlOrMeta+s')
  await expect(app.dialog).toContainText(
    'The output of fetch-prices changes, and weekly-report depends on it.',
  )
  await expect(app.dialog).toContainText('Field added: volume.')
  expect(home.read('.skills-manager/skills/fetch-prices/SKILL.md')).not.toContain('volume')

  await app.press('Cancel', app.dialog)
  await app.press('Put in Review', app.panel)
  await app.dialog.getByRole('textbox').fill('Volume matters too')
  await app.finish('Put in Review')
  await app.go('Review')
  await expect(page.getByRole('article', { name: 'fetch-prices' })).toContainText(
    /Volume matters too.*shares traded/,
  )
  expect(home.read('.skills-manager/skills/fetch-prices/SKILL.md')).not.toContain('volume')
})
