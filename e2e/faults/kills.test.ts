import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { afterAll, expect, test, type TestContext } from 'vitest'
import { remove } from '#core/foundation/disk/remove.ts'
import { BIN, cliEnvironment } from '#support/cli.ts'
import { NOW } from '#support/core.ts'
import { rehearse, SCENARIOS, type Scenario } from './support/scenarios.ts'
import { Stage } from './support/stage.ts'

const KILLER = fileURLToPath(new URL('support/killer.cjs', import.meta.url))
const OTHER_FILE_SYSTEM = '/dev/shm'
const EDIT = 'Written after the crash.'
/** Each test starts some hundred processes. */
const options = { concurrent: true, timeout: 900_000 }

const tried = { operations: 0, recoveries: 0 }
afterAll(() =>
  console.log(`Fault points: ${tried.operations} kills in operations, ${tried.recoveries} in recoveries`),
)

/** Where the command line was killed, or `undefined` if it has fewer fault points than that. */
async function killAt(stage: Stage, point: number, args: string[]) {
  const child = spawn(process.execPath, ['--require', KILLER, BIN, ...args], {
    cwd: stage.home.root,
    env: cliEnvironment(stage.home, { ...stage.env, KILL_AT: String(point), KILL_NOW: String(NOW) }),
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  const [said, [code, signal]] = await Promise.all([text(child.stderr), once(child, 'exit')])
  if (signal === 'SIGKILL') return `point ${point}, ${said.trim()}`
  expect(code, said).toBe(0)
  return undefined
}

async function killEverywhere(stage: Stage, scenario: Scenario) {
  const { args, places, reset, check } = await rehearse(stage, scenario)
  const crashAt = (point: number) => {
    reset()
    return killAt(stage, point, [...args, '--yes', '--reason', 'Why'])
  }

  const outcomes: boolean[] = []
  for (let where; (where = await crashAt(outcomes.length + 1)); tried.operations++)
    outcomes.push((await check(where)).isWhole)
  // One commit decides: absent at every point before it, and whole at every point after.
  expect(outcomes.map(Number).join('')).toMatch(/^0{3,}1+$/)

  // Just before that commit there is the most to take back.
  await crashAt(outcomes.indexOf(true))
  if (places) stage.home.write(`${places}/mine.md`, EDIT)
  const crashAgain = stage.save()
  for (let point = 1, where; (where = await killAt(stage, point, ['log'])); point++, tried.recoveries++) {
    const { isWhole, found } = await check(`recovering, ${where}`)
    expect([isWhole, JSON.stringify(found.trash).includes(EDIT)], where).toEqual([false, Boolean(places)])
    crashAgain()
  }
}

test.for(Object.keys(SCENARIOS))('%s is whole or absent wherever it is killed', options, (name) =>
  killEverywhere(new Stage(), SCENARIOS[name]),
)

test.for(['adopt', 'apply as copies'])(
  'so is %s, with the library on another file system',
  options,
  (name, { skip, onTestFinished }: TestContext) => {
    skip(!fs.existsSync(OTHER_FILE_SYSTEM))
    const library = fs.mkdtempSync(`${OTHER_FILE_SYSTEM}/skills-manager-test-`)
    onTestFinished(() => remove(library))
    const stage = new Stage(library)
    expect(fs.statSync(library).dev).not.toBe(fs.statSync(stage.home.root).dev)
    return killEverywhere(stage, SCENARIOS[name])
  },
)
