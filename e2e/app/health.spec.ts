import { expect } from '@playwright/test'
import { openCore } from '#core/index.ts'
import { DAY_MS } from '#shared/score.ts'
import { logCalls } from '#support/calls.ts'
import { writeRunnable } from '#support/runnable.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/app.ts'

const id = 'lookup'

test('errors raise an alert and are plotted, and a canary goes from release to Review', async ({
  app,
  home,
}) => {
  const page = await app.startWith({ alpha: 'Be brief.' })
  const { requestId } = await app.elsewhere(async (call) => {
    await call('skills.add', { source: writeRunnable(home, `more/${id}`), confirm: true })
    await call('runnables.trust', { id, confirm: true })
    await call('releases.create', { id, tag: 'v1.0.0' })
    const result = await call('runnables.run', { id })
    writeRunnable(home, `.skills-manager/skills/${id}`, { manifest: { version: '1.1.0' } })
    await call('app.scan', {})
    await call('runnables.trust', { id, confirm: true })
    return result
  })
  const tomorrow = openCore({ env: home.env, via: 'cli', programs: '', now: () => Date.now() + DAY_MS })
  for (const days of [2, 3, 5])
    logCalls(tomorrow.context, id, 20 * days, { version: '0.9.0', at: Date.now() - days * DAY_MS })
  logCalls(tomorrow.context, id, 6, { at: Date.now(), status: 'failed', error: 'timeout' })
  logCalls(tomorrow.context, id, 3, { at: Date.now(), degraded: true, error: 'crash' })

  await app.go('Insights')
  await expect(page.getByRole('region', { name: 'Calls going wrong' })).toContainText('9 of 10 calls')
  await app.press('Show health')
  const health = app.panel.getByRole('region', { name: 'Health' })
  await expect(health.getByRole('row', { name: '1.0.0' })).toContainText(/10%.*Crash 3 · Time-out 6/)
  await health.getByText('Latency').click()
  await expect(health.getByRole('img', { name: 'Latency, by day' })).toBeVisible()
  await health.getByLabel('Find a call by its request id').fill(requestId)
  await expect(health.getByText(requestId)).toBeVisible()
  await expectAccessible(page)

  await app.open(id, 'History')
  await app.press('Release…')
  await expect(app.dialog.getByLabel('Version')).toHaveValue('v1.1.0')
  await expect(app.dialog.getByRole('checkbox', { name: 'Release it as a canary' })).toBeChecked()
  await app.press('Continue', app.dialog)
  await app.finish('Release')
  await app.open(id, 'Run')
  await expect(app.panel).toContainText('v1.1.0 takes 5% of the calls')
  const manifest = `.skills-manager/skills/${id}/manifest.yaml`
  const sound = home.read(manifest)
  home.write(manifest, 'executor: { command: [')
  await app.panel.getByRole('radio', { name: 'Form' }).check()
  await expect(app.panel).toContainText('line 1')
  await app.press('Run', app.panel)
  await expect(app.panel.getByRole('region', { name: 'Result' })).toContainText('Success')
  home.write(manifest, sound)
  await app.open(id, 'Improve')
  await expect(app.panel.getByRole('article', { name: /^Canary of v1.1.0/ })).toContainText('5% of the calls')

  await tomorrow.call('app.scan', {})
  tomorrow.close()
  await app.go('Review')
  await expect(page.getByRole('article', { name: id })).toContainText('Too few calls to judge')
  await expectAccessible(page)
  await app.press('Promote…')
  await app.finish('Promote')
  await expect(page.getByRole('article', { name: id })).toBeHidden()
})
