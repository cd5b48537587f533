import assert from 'node:assert/strict'
import type { Page } from '@playwright/test'

/** Each is typed and then deleted a key at a time, so that the list both narrows and widens. */
const SEARCHES = ['test', 'react hooks', 'security review', 'api design', 'e', 'write docs', 'data zq']
const BETWEEN_KEYS_MS = 80
/** Event Timing reports nothing quicker, so a quicker key counts as this. */
const QUICKEST_MS = 16

/** Starts a performance observer in the page, and gives a function that fetches its entries. */
async function observe(page: Page, options: { type: string; durationThreshold?: number }) {
  const seen = await page.evaluateHandle((init) => {
    const entries = []
    new PerformanceObserver((list) => entries.push(...list.getEntries())).observe(init)
    return entries
  }, options)
  return () => seen.evaluate((entries) => entries.map(({ startTime, duration }) => ({ startTime, duration })))
}

/** For each key, the time from its press until the next frame reached the screen, by Chromium's own account. */
export async function timeKeystrokes(page: Page): Promise<number[]> {
  await page.locator('#skill-search').focus()
  const events = await observe(page, { type: 'event', durationThreshold: QUICKEST_MS })
  const log = await page.evaluateHandle(() => {
    const keys = []
    const footer = () => document.querySelector('.library-footer').textContent
    addEventListener('keydown', ({ timeStamp }) => {
      const key = { at: timeStamp, inNextFrame: '' }
      keys.push(key)
      const note = () => requestAnimationFrame(() => (key.inNextFrame = footer()))
      addEventListener('input', note, { once: true })
    })
    return keys
  })
  const settled = []
  for (const search of SEARCHES) {
    const letters = search.split('')
    for (const key of [...letters, ...letters.map(() => 'Backspace')]) {
      await page.keyboard.press(key)
      await page.waitForTimeout(BETWEEN_KEYS_MS)
      settled.push(await page.evaluate(() => document.querySelector('.library-footer').textContent))
    }
  }
  const [keys, slow] = [await log.jsonValue(), await events()]
  // That frame must hold the results, not just the typed letter.
  assert.deepEqual(
    keys.map(({ inNextFrame }) => inNextFrame),
    settled,
  )
  assert.ok(new Set(settled).size > 1)
  return keys.map(({ at }, index) => {
    const own = slow.filter(
      ({ startTime }) => startTime >= at && startTime < (keys[index + 1]?.at ?? Infinity),
    )
    return Math.max(QUICKEST_MS, ...own.map(({ duration }) => duration))
  })
}

/** Turns the wheel gently, then in leaps that replace every row, down to the last skill. */
export async function longTasksWhileScrolling(page: Page, count: number): Promise<number> {
  const table = page.locator('.skill-table')
  await table.hover()
  const longTasks = await observe(page, { type: 'longtask' })
  const leap = (await table.evaluate(({ scrollHeight }) => scrollHeight)) / 100
  for (const distance of [120, leap])
    for (let turn = 0; turn < 100; turn++) await page.mouse.wheel(0, distance)
  await page.locator(`#skill-row-${count - 1}`).waitFor()
  return (await longTasks()).length
}
