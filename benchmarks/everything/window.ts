import assert from 'node:assert/strict'
import type { Home } from '#support/home.ts'
import { App } from '../../e2e/app/support/app.ts'
import { SCREENS } from '../../renderer/data/navigation.ts'
import { driverOf } from '../app/actions.ts'
import type { Timer } from './run.ts'

/** Each main action in the window, until all that it shows has arrived. */
export async function timeWindow(home: Home, timed: Timer) {
  const app = new App(home)
  await app.elsewhere((call) => call('settings.update', { onboarded: true }))
  try {
    // The window does this in the background, and it would count for whichever screen was being opened.
    await timed(
      'Window: the first look for skills that fit',
      () => () => app.elsewhere((call) => call('fit.refresh', {})),
    )
    await timed('Window: launch', () => async () => {
      await app.start()
      await app.names.first().waitFor()
    })
    const { page, panel } = app
    const { settle, change, changes } = await driverOf(app)
    const act = (name: string, work: () => Promise<unknown>) =>
      timed(`Window: ${name}`, async () => {
        await settle()
        return () => work().then(settle)
      })
    // This waits for the lock, and so for the scan at the start.
    await app.elsewhere((call) => call('app.scan', { quick: true }))

    // Library is open at first, and so comes last.
    for (const screen of SCREENS.toReversed()) await act(`open ${screen}`, () => app.useMenuBar(screen))

    await act('search', async () => {
      await page.locator('#skill-search').fill('review the tests')
      // It asks once typing has paused.
      await page.getByText('Looking…').waitFor({ state: 'hidden' })
    })
    await page.locator('#skill-search').clear()

    await act('open a skill', () => app.names.first().dispatchEvent('click'))
    for (const tab of (await panel.getByRole('tab').all()).toReversed()) {
      const name = (await tab.textContent()).replace(/\d+$/, '')
      await act(`a skill's tab ${name}`, () => tab.dispatchEvent('mousedown'))
    }

    const undo = async () => app.toast.getByRole('button', { name: 'Undo' })
    for (const [name, prepare] of Object.entries({ ...changes, Undo: undo }))
      await timed(`Window: ${name.toLowerCase()}`, async () => {
        const button = await prepare(0)
        return () => change(button)
      })
    // The commands that are timed next expect the skill in its tool.
    await change(await changes.Switch(1))
    assert.deepEqual(app.errors, [])
  } finally {
    await app.electron?.close()
  }
}
