// `npm run screenshots` takes the manual's pictures again, on the demo.
import { fileURLToPath } from 'node:url'
import { expect } from '@playwright/test'
import { LIBRARY } from '#support/core.ts'
import { scriptedOptimizer } from '#support/optimizer.ts'
import { parrotOf } from '#support/models.ts'
import { test } from '../app/support/model.ts'

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url))

test('the pictures in docs/images', async ({ app, home, model }) => {
  const { env } = await model(
    scriptedOptimizer({ totals: [60, 72, 92], otherwise: parrotOf('commit-message') }),
  )
  const page = await app.startDemo({ cluttered: true, env: { ...env, FONTCONFIG_FILE: here('fonts.conf') } })
  await page.setViewportSize({ width: 1280, height: 800 })
  const take = async (name: string) => {
    await page.mouse.move(100, 500)
    // Until late answers have arrived.
    await page.waitForTimeout(2000)
    await page.screenshot({ path: here(`../../docs/images/${name}.png`), animations: 'disabled' })
  }

  await app.press('Tidy…')
  await expect(app.dialog).toContainText('skills listed')
  await take('tidy')
  await app.finish('Cancel')
  await app.press('Not now')
  await app.go('Insights')
  await take('insights')

  await app.go('Library')
  for (const [name, tab] of Object.entries({ library: 'Overview', notes: 'Cards', tests: 'Tests' })) {
    await app.open('review-changes', tab)
    await take(name)
  }

  const evals = Object.entries({ 'has-subject': 'subject', 'checks-result': 'Check the result' }).map(
    ([id, outputMatches]) => ({ id, prompt: 'Write the commit message', checks: { outputMatches } }),
  )
  home.write(`${LIBRARY}/commit-message/evals/evals.json`, JSON.stringify({ evals }))
  await app.elsewhere((call) => call('settings.update', { testModel: 'claude-haiku-4-5' }))
  await app.open('commit-message', 'Improve')
  await app.press('Optimise…')
  await app.finish('Start')
  await expect(app.panel).toContainText('The best candidate waits in Review', { timeout: 60_000 })
  await expect(app.toast).toBeHidden({ timeout: 60_000 })
  await take('improve')

  await app.elsewhere(async (call) => {
    const text = `${home.read(`${LIBRARY}/docker-image/SKILL.md`)}- Pin the base image to a minor version.\n`
    await call('zones.revise', { id: 'docker-image', text, reason: 'Our rule', confirm: true })
    await call('updates.apply', { ids: ['docker-image'], confirm: true })
  })
  await app.go('Review')
  await page
    .getByRole('article', { name: 'docker-image' })
    .getByRole('button', { name: /^Merge/ })
    .click()
  await expect(app.dialog).toContainText('1 overlap left')
  await take('merge')
})
