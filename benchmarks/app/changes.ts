import assert from 'node:assert/strict'
import type { App } from '../../e2e/app/support/app.ts'
import { counted } from '../corpus.ts'
import { p95, type Row } from '../measure.ts'
import { driverOf } from './actions.ts'

const ROUNDS = 20
/** A person's pace. What the change sets off in this time counts towards what is sent. */
const PAUSE_MS = 400

export async function changeRows(app: App, count: number): Promise<Row[]> {
  const { settle, change, changes, bytesSent } = await driverOf(app)
  await app.page.locator('.skill-table').evaluate((table) => table.scrollTo({ top: 0 }))
  await app.page.locator('#skill-row-2 .cell-name').click()
  await settle()
  const rows: Row[] = []
  for (const [name, prepare] of Object.entries(changes)) {
    const [times, sizes]: number[][] = [[], []]
    for (let round = 0; round < ROUNDS; round++) {
      const button = await prepare(round)
      const [before, sentBefore] = [await app.panel.textContent(), await bytesSent()]
      times.push(await change(button))
      const shown = await app.panel.textContent()
      await app.page.waitForTimeout(PAUSE_MS)
      await settle()
      sizes.push(((await bytesSent()) - sentBefore) / 1000)
      // What was timed is the result itself, and nothing corrects it later.
      assert.notEqual(shown, before)
      assert.equal(await app.panel.textContent(), shown)
    }
    const size = `${counted(count)} skills`
    rows.push(
      {
        work: `${name}, until on screen, p95 of ${ROUNDS}, ${size}`,
        ours: [p95(times)],
        target: { under: 100 },
      },
      {
        work: `${name}, the most sent, ${size}`,
        unit: 'KB',
        ours: [Math.max(...sizes)],
        target: { under: 50 },
      },
    )
  }
  return rows
}
