import assert from 'node:assert/strict'
import type { Locator } from '@playwright/test'
import type { App } from '../../e2e/app/support/app.ts'
import { fillCard } from '../../e2e/app/support/cards.ts'

/** Does what a person does in the window, and follows what passes between the window and the core. */
export async function driverOf(app: App) {
  const { page, panel } = app
  const traffic = await app.electron.evaluateHandle(({ ipcMain }) => {
    const seen = { bytes: 0, open: new Set() }
    const answer = ipcMain._invokeHandlers.get('request')
    ipcMain.removeHandler('request')
    ipcMain.handle('request', async (event, name, input) => {
      const asked = Promise.resolve(answer(event, name, input))
      seen.open.add(asked)
      const reply = await asked.finally(() => seen.open.delete(asked))
      seen.bytes += Buffer.byteLength(reply?.json ?? JSON.stringify(reply ?? null))
      return reply
    })
    return seen
  })

  /** Resolves once the window has every answer that it asked for, and has drawn them. */
  async function settle() {
    for (let isBusy = true; isBusy;) {
      const waited = await traffic.evaluate(async ({ open }) => (await Promise.allSettled(open)).length > 0)
      const isLoading = await page.evaluate(async () => {
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))
        return document.querySelector('.loading') !== null
      })
      isBusy = waited || isLoading || (await traffic.evaluate(({ open }) => open.size > 0))
    }
    assert.equal(await page.locator('.load-failure, .toast.failed').count(), 0)
  }

  /**
   * Clicks a button that changes something. The toast comes only when every answer on screen is current, so the time
   * runs from the click to the end of the frame that holds the toast.
   */
  const change = (button: Locator) =>
    button.evaluate(async (element) => {
      const [before, start] = [document.querySelector('.toast'), performance.now()]
      element.click()
      await new Promise((resolve, reject) => {
        setTimeout(
          () => reject(new Error(document.querySelector('dialog')?.textContent ?? 'No toast came.')),
          20_000,
        )
        new MutationObserver((_, observer) => {
          const toast = document.querySelector('.toast')
          if (!toast || toast === before) return
          observer.disconnect()
          requestAnimationFrame(() => setTimeout(resolve))
        }).observe(document.querySelector('.toasts'), { childList: true })
      })
      return performance.now() - start
    })

  const button = (name: string) => panel.getByRole('button', { name, exact: true })
  const showTab = async (name: string) => {
    await panel.getByRole('tab', { name }).click()
    await settle()
  }

  /** Each gets ready in the open skill's panel, and gives the button that does it. */
  const changes: Record<string, (round: number) => Promise<Locator>> = {
    Rate: async (round) => {
      await showTab('Overview')
      return button(round % 2 === 0 ? 'Bad' : 'Good')
    },
    Switch: async () => {
      await showTab('Overview')
      return panel.getByRole('switch', { name: 'Claude Code', exact: true })
    },
    'Save a card': async (round) => {
      await showTab('Cards')
      await button('New card').click()
      const card = { Title: `Clear cache ${round}`, Solution: `Clear it ${round} times.` }
      await fillCard(panel.locator('.card.editing'), card)
      return button('Save')
    },
  }

  return { settle, change, changes, bytesSent: () => traffic.evaluate(({ bytes }) => bytes) }
}
