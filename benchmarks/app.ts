import assert from 'node:assert/strict'
import { DAY_MS } from '#shared/score.ts'
import { writeClaudeTurn } from '#support/captures.ts'
import type { Home } from '#support/home.ts'
import { App } from '../e2e/app/support/app.ts'
import { changeRows } from './app/changes.ts'
import { longTasksWhileScrolling, timeKeystrokes } from './app/input.ts'
import { APP, EMPTY_WINDOW, launch, watchMemory } from './app/launch.ts'
import { counted } from './corpus.ts'
import { p95, type Row } from './measure.ts'
import { libraryOf, settleDisk } from './workplace.ts'

const BASELINE = 'An empty window'
const ROWS_IN_VIEW = 10
const USES = 500
const START_UP_SCAN_MS = 5000

/** Gives the library some use and a Top 20 in a tool, and resolves to its ids, best first. */
function liveIn(home: Home): Promise<string[]> {
  return new App(home).elsewhere(async (call) => {
    const skills = await call('skills.list', {})
    for (let use = 0; use < USES; use++) {
      const { id } = skills[Math.floor(Math.sqrt(use)) * 7]
      writeClaudeTurn(home, Date.now() - (use % 80) * DAY_MS, [{ tool: 'Skill', input: { skill: id } }])
    }
    await call('app.scan', {})
    await call('presets.create', { name: 'best', top: 20, confirm: true })
    await call('targets.apply', { presets: ['best'], tools: ['claude-code'], confirm: true })
    await call('settings.update', { onboarded: true })
    return (await call('skills.list', {})).map(({ id }) => id)
  })
}

async function launchRow(home: Home, ranking: string[], runs: number): Promise<Row> {
  const work = `Launch to the ranked list, ${counted(ranking.length)} skills`
  const row: Row = { work, baseline: BASELINE, ours: [], theirs: [], target: { atMost: 2 } }
  // The first launch of each fills its caches, and is not counted.
  for (let round = -1; round < runs; round++) {
    for (const [side, program] of [
      ['theirs', EMPTY_WINDOW],
      ['ours', APP],
    ] as const) {
      const { took, names, quit } = await launch(program, home)
      await quit()
      if (side === 'ours') assert.deepEqual(names.slice(0, ROWS_IN_VIEW), ranking.slice(0, ROWS_IN_VIEW))
      if (round >= 0) row[side].push(took)
    }
  }
  return row
}

type Readings = Awaited<ReturnType<typeof watchMemory>>

const memoryRows = (count: number, ours: Readings, theirs: Readings): Row[] =>
  ['resident', 'proportional'].flatMap((measure) => {
    const row = (what: string, which: keyof Readings, atMost: number): Row => ({
      work: `${what}, ${measure}, ${counted(count)} skills`,
      baseline: BASELINE,
      unit: 'MB',
      ours: ours[which].map((reading) => reading[measure]),
      theirs: theirs[which].map((reading) => reading[measure]),
      target: { atMost },
    })
    return [row('Memory', 'steady', 1.5), row('Peak memory at start-up', 'peak', 1.4)]
  })

async function inputRows(home: Home, count: number): Promise<Row[]> {
  const app = new App(home)
  const page = await app.start()
  try {
    await page
      .locator('.library-footer')
      .getByText(`${counted(count)} skills`)
      .waitFor()
    await page.waitForTimeout(START_UP_SCAN_MS)
    const keys = await timeKeystrokes(page)
    const longTasks = await longTasksWhileScrolling(page, count)
    const changes = await changeRows(app, count)
    assert.deepEqual(app.errors, [])
    return [
      {
        work: `Keystroke to results, p95 of ${keys.length}, ${counted(count)} skills`,
        ours: [p95(keys)],
        target: { under: 50 },
      },
      {
        work: `Scrolling, ${counted(count)} skills`,
        unit: 'long tasks',
        ours: [longTasks],
        target: { under: 1 },
      },
      ...changes,
    ]
  } finally {
    await app.electron.close()
  }
}

export async function benchApp(runs: number, sizes: number[]): Promise<Row[]> {
  const rows: Row[] = []
  let empty: Readings | undefined
  for (const count of sizes) {
    const { home } = libraryOf(count).place
    const ranking = await liveIn(home)
    settleDisk()
    rows.push(await launchRow(home, ranking, runs))
    if (process.platform === 'linux') {
      empty ??= await watchMemory(EMPTY_WINDOW, home)
      rows.push(...memoryRows(count, await watchMemory(APP, home), empty))
    }
    rows.push(...(await inputRows(home, count)))
  }
  return rows
}
