import { expect } from '@playwright/test'
import { replaceAsTheirUpdate, writeSecondApp } from '#support/other-apps.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/app.ts'

test('another app’s library is offered at first launch, and in Settings until it is taken over', async ({
  app,
  home,
}) => {
  writeSecondApp(home)
  const theirs = home.read('.skills-manager/config.json')
  const page = await app.start()
  const offer = page.getByRole('region', { name: 'Another app’s library is here' })
  await expect(offer).toContainText('2 projects')
  await expectAccessible(page)
  await app.press('Get started')
  await app.go('Settings')
  await app.press('Take over…', offer)
  await app.finish('Take over')
  await expect(offer).toHaveCount(0)
  await app.go('Library')
  await app.open('deploy')
  await expect(app.panel.getByRole('region', { name: 'Source' })).toContainText('acme/skills')
  expect(home.read('.skills-manager/config.json')).toBe(theirs)
})

test('cards that another app’s update removed are restored from Review', async ({ app, home }) => {
  const page = await app.startWith({ deploy: undefined })
  const parts = { scenario: 'A', problem: 'B', rootCause: 'C', solution: 'D', antiPattern: 'E', source: 'F' }
  await app.elsewhere((call) => call('cards.add', { id: 'deploy', card: { title: 'Drain first', ...parts } }))
  replaceAsTheirUpdate(home, 'deploy')
  await app.useMenuBar('rescan')
  await app.go('Review')
  await expect(page.getByRole('article', { name: 'deploy' })).toContainText('Drain first')
  await expectAccessible(page)
  await app.press('Restore…')
  await app.finish('Restore')
  expect(home.list('.skills-manager/skills/deploy/references')).toContain('lesson-drain-first.md')
})
